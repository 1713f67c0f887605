// The chosen guard's charts. Lines differ in dash as well as in colour.
import { byId, el } from './dom.js';
import { latency, moment, number, percent, timeOfDay } from './text.js';

const HEIGHT = 140;
const DASHES = { solid: [], dashed: [6, 4], dotted: [2, 3] };

const perSecond = (key) => (history) => history[key].map((count, at) => count && (1000 * count) / history.slotMillis[at]);
const recorded = (key) => (history) => history[key];
const failedShare = ({ successful, failed, ignored }) =>
  failed.map((count, at) => (count + successful[at] + ignored[at] ? (100 * count) / (count + successful[at] + ignored[at]) : null));
const minute = (seconds) => timeOfDay(seconds * 1000).slice(0, 5);
const rate = (value) => number(+value.toPrecision(3));

// Each line is [label, colour, dash, width, values].
const CHARTS = [
  {
    title: 'Attempts a second',
    format: rate,
    lines: [
      ['ok', '--good', 'solid', 1.5, perSecond('successful')],
      ['ignored', '--muted', 'solid', 1.5, perSecond('ignored')],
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
      ['failed', '--bad', 'solid', 2, failedShare],
      ["breaker's window", '--accent', 'solid', 1, recorded('failureRate')],
      ['simulated', '--other', 'dotted', 1.5, recorded('simulatedFailureRate')],
      ['threshold', '--muted', 'dashed', 1.5, recorded('failureRateThreshold')],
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
    title: 'Most calls in flight, against the bulkhead',
    format: rate,
    lines: [
      ['in flight', '--accent', 'solid', 2, recorded('inFlight')],
      ['limit', '--muted', 'dashed', 1.5, recorded('limit')],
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
        { label: ' ', value: (_, time) => (time === null ? '' : moment(time * 1000)) },
        ...lines.map(([label, variable, dash, width]) => ({
          label,
          width,
          stroke: colour(variable),
          dash: DASHES[dash].map((length) => length * devicePixelRatio),
          // A value between two gaps has no line to show it.
          points: { show: false, size: 4, fill: colour(variable), filter: (chart, index) => isolatedPoints(chart.data[index]) },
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

const isolatedPoints = (values) =>
  values.flatMap((value, at) => (value !== null && (values[at - 1] ?? values[at + 1] ?? null) === null ? [at] : []));

export let plots;

export function draw(history, slots) {
  plots ??= CHARTS.map(create);
  const times = history.inFlight.map((_, at, all) => history.endEpochMillis / 1000 - (all.length - 1 - at) * history.slotSeconds);
  CHARTS.forEach(({ lines }, index) => {
    const columns = [times, ...lines.map((line) => line[4](history))];
    const data = columns.map((column) => column.slice(-slots));
    // A line that has nothing to show leaves the chart and its legend, unless it is the first.
    plots[index].root.querySelectorAll('.u-series').forEach((entry, at) => {
      entry.hidden = at > 1 && !data[at].some(Boolean);
      if (entry.hidden) data[at].fill(null);
    });
    plots[index].setData(data);
  });
}
