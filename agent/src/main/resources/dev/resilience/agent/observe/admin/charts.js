// The chosen guard's charts. Lines differ in dash as well as in colour.
import { byId, clock, el, latency, number, percent } from './text.js';

const HEIGHT = 140;
const DASHES = { solid: [], dashed: [6, 4], dotted: [2, 3] };

const perSecond = (key) => (history) => history[key].map((count) => (count === null ? null : count / history.slotSeconds));
const recorded = (key) => (history) => history[key];
const level = (limit) => (history, guard) => history.inFlight.map(() => limit(guard) ?? null);
const minute = (seconds) => clock(seconds * 1000).slice(0, 5);
const rate = (value) => number(+value.toPrecision(3));

// Each line is [label, colour, dash, width, values].
const CHARTS = [
  {
    title: 'Calls a second',
    format: rate,
    lines: [
      ['ok', '--good', 'solid', 1.5, perSecond('successful')],
      ['failed', '--bad', 'solid', 3, perSecond('failed')],
      ['rejected', '--warn', 'dashed', 3, perSecond('rejected')],
      ['retries', '--other', 'dashed', 1, perSecond('retries')],
      ['fallbacks', '--accent', 'dotted', 2, perSecond('fallbacks')],
    ],
  },
  {
    title: 'Failure rate against its threshold',
    format: percent,
    top: 100,
    lines: [
      ['failure rate', '--bad', 'solid', 2, recorded('failureRate')],
      ['threshold', '--muted', 'dashed', 1.5, level((guard) => guard.breaker?.failureRateThreshold)],
    ],
  },
  {
    title: 'Latency',
    format: latency,
    lines: [
      ['p50', '--accent', 'solid', 2, recorded('p50Millis')],
      ['p95', '--other', 'dashed', 2, recorded('p95Millis')],
      ['p99', '--warn', 'dotted', 2, recorded('p99Millis')],
    ],
  },
  {
    title: 'Calls in flight against the bulkhead',
    format: rate,
    lines: [
      ['in flight', '--accent', 'solid', 2, recorded('inFlight')],
      ['limit', '--muted', 'dashed', 1.5, level((guard) => guard.bulkhead?.limit)],
    ],
  },
];

const colour = (variable) => () => getComputedStyle(document.documentElement).getPropertyValue(variable);

function create({ title, format, top, lines }) {
  const figure = el('figure', '', el('figcaption', '', title));
  byId('charts').append(figure);
  const axis = { stroke: colour('--muted'), font: '11px system-ui, sans-serif', ticks: { show: false } };
  const plot = new uPlot(
    {
      width: figure.clientWidth,
      height: HEIGHT,
      padding: [10, 12, 0, 0],
      cursor: { y: false, drag: { x: false }, sync: { key: 'guard' } },
      legend: { markers: { dash: (_, index) => lines[index - 1][2], width: (_, index) => lines[index - 1]?.[3] } },
      scales: { y: { range: (_, least, most) => [0, (top ?? (most || 1)) * 1.05] } },
      axes: [
        { ...axis, size: 24, space: 44, incrs: [60, 120, 300], grid: { show: false }, values: (_, times) => times.map(minute) },
        { ...axis, size: format === latency ? 58 : 42, space: 24, grid: { stroke: colour('--line'), width: 1 }, values: (_, values) => values.map(format) },
      ],
      series: [
        { label: ' ', value: (_, time) => (time === null ? '' : clock(time * 1000)) },
        ...lines.map(([label, variable, dash, width]) => ({
          label,
          width,
          stroke: colour(variable),
          dash: DASHES[dash].map((length) => length * devicePixelRatio),
          // A value between two gaps has no line to show it.
          points: { show: false, size: 4, fill: colour(variable), filter: (chart, index) => lonely(chart.data[index]) },
          value: (_, value) => (value === null ? '' : format(value)),
        })),
      ],
    },
    [],
    figure,
  );
  new ResizeObserver(() => plot.setSize({ width: figure.clientWidth, height: HEIGHT })).observe(figure);
  return plot;
}

const lonely = (values) =>
  values.flatMap((value, at) => (value !== null && (values[at - 1] ?? values[at + 1] ?? null) === null ? [at] : []));

let plots;

export function draw(guard, history, slots) {
  plots ??= CHARTS.map(create);
  const times = history.inFlight.map((_, at, all) => history.endEpochMillis / 1000 - (all.length - 1 - at) * history.slotSeconds);
  CHARTS.forEach(({ lines }, index) => {
    const columns = [times, ...lines.map((line) => line[4](history, guard))];
    plots[index].setData(columns.map((column) => column.slice(-slots)));
  });
}
