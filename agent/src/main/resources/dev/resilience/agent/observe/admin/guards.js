// The table of guards.
import { el, keyed } from './dom.js';
import { duration, latency, number, percent } from './text.js';

export const keyOf = (guard) => JSON.stringify([guard.rule, guard.target]);

/** For each condition: its letter in a timeline, how that is drawn, and its tone, shape and words. */
export const CONDITIONS = {
  down: { letter: 'o', drawn: 'full', tone: 'bad', shape: '■', words: 'down' },
  hanging: { letter: 's', drawn: 'full barred', tone: 'bad', shape: '◆', words: 'hanging' },
  failing: { letter: 'f', drawn: 'full striped', tone: 'bad', shape: '✕', words: 'failing' },
  forced_open: { letter: 'p', drawn: 'full', tone: 'ours', shape: '□', words: 'forced open' },
  degraded: { letter: 'd', drawn: 'half striped', tone: 'warn', shape: '▲', words: 'degraded' },
  limited: { letter: 'l', drawn: 'half', tone: 'ours', shape: '▽', words: 'limited' },
  drill: { letter: 'e', drawn: 'full striped', tone: 'ours', shape: '◇', words: 'drill' },
  recovering: { letter: 'r', drawn: 'half striped', tone: 'good', shape: '●', words: 'recovering' },
  healthy: { letter: 'c', drawn: 'low', tone: 'good', shape: '●', words: 'healthy' },
  idle: { letter: 'i', drawn: 'line', tone: 'quiet', shape: '○', words: 'idle' },
  off: { letter: 'x', drawn: 'low barred', tone: 'quiet', shape: '○', words: 'off' },
};

const isWell = (guard) => guard.condition === 'healthy' || guard.condition === 'recovering';

/** The breaker's state where that says it all, and otherwise the condition. */
function wordOf(guard) {
  if (guard.condition === 'down') return guard.state.replace('_', '-');
  if (isWell(guard)) return guard.state === 'CLOSED' ? 'CLOSED' : 'HEALTHY';
  return CONDITIONS[guard.condition].words.toUpperCase();
}

export function badge(guard) {
  const { tone, shape } = CONDITIONS[guard.condition];
  return el('span', `badge ${tone}`, `${shape} ${wordOf(guard)}`);
}

const remarks = (guard) =>
  [
    guard.condition === 'recovering' && 'recovering',
    guard.condition === 'drill' && guard.state.endsWith('OPEN') && 'breaker open',
    guard.mode === 'shadow' && 'shadow',
    guard.mode === 'enforce' && guard.breaker?.flapping && 'flapping',
  ].filter(Boolean);

export const tags = (guard) => remarks(guard).map((word) => el('span', 'tag', word));

/** Keeps the guards that a pasted line of the log names, or else those that have all the words. */
export function matching(guards, query) {
  const wanted = query.toLowerCase();
  const named = guards.filter((guard) => ` ${wanted}`.includes(` ${guard.rule} (${guard.target})`.toLowerCase()));
  if (named.length > 0) return named;
  const words = wanted.split(/\s+/).map((word) => word.replace(/^[("']+|[)"':,]+$/g, ''));
  return guards.filter((guard) => {
    const cause = guard.reason && guard.lastFailure;
    const facts = [guard.rule, guard.label, guard.kind, guard.mode, guard.condition, guard.state, wordOf(guard), cause, guard.stuck && 'stuck'];
    const text = [...facts, ...remarks(guard)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

const segment = ({ drawn, tone }) => el('i', `segment ${drawn} ${tone}`);

function timeline(letters) {
  const segments = letters.match(/(.)\1*/g).map((run) => {
    const condition = Object.values(CONDITIONS).find(({ letter }) => letter === run[0]);
    const part = condition ? segment(condition) : el('i', 'segment');
    part.title = condition?.words ?? 'before its first call';
    part.style.flexGrow = run.length;
    return part;
  });
  return el('div', 'timeline', ...segments);
}

/** Explains the patterns that these guards' timelines have. */
export const key = (guards) =>
  Object.values(CONDITIONS)
    .filter(({ letter }) => guards.some((guard) => guard.timeline.includes(letter)))
    .map((condition) => el('span', '', segment(condition), condition.words));

function meter(share, isOver, mark) {
  const bar = el('i');
  bar.style.width = `${Math.min(100, share)}%`;
  const line = mark !== undefined && el('b');
  if (line) line.style.left = `${mark}%`;
  return el('span', isOver ? 'meter over' : 'meter', bar, line);
}

/** An enforcing breaker's window, or else the share of the last minute's attempts that really failed. */
function failureRate({ breaker, mode, condition, lastMinute: { successful, failed, ignored } }) {
  if (breaker && mode === 'enforce') {
    const { failureRate: rate, failureRateThreshold: threshold } = breaker;
    const isOver = rate >= threshold && condition !== 'drill';
    return [meter(rate ?? 0, isOver, threshold), rate === undefined ? '–' : percent(rate), el('small', '', ` / ${percent(threshold)}`)];
  }
  const attempts = successful + failed + ignored;
  const share = attempts && (100 * failed) / attempts;
  const simulation = breaker?.simulated && breaker.state !== 'CLOSED' && el('div', 'muted', 'would be open (simulated)');
  return [meter(share, condition === 'failing'), attempts ? percent(share) : '–', simulation];
}

function inFlight({ bulkhead, mode, inFlight: calls, stuck }) {
  const limit = bulkhead && `${bulkhead.limit ?? 'auto'}${bulkhead.waiting ? `, ${bulkhead.waiting} waiting` : ''}`;
  return [
    bulkhead?.limit && meter((100 * calls) / bulkhead.limit, calls >= bulkhead.limit && mode !== 'shadow'),
    `${calls}`,
    limit && el('small', '', ` / ${limit}`),
    mode === 'shadow' && bulkhead?.limit && el('div', 'muted', 'simulated limit'),
    stuck && el('div', 'stuck', `${number(stuck.calls)} stuck, ${duration(stuck.oldestSeconds)}`),
  ];
}

/** The label stands above the figure on a narrow screen, which has no row of headings. */
function cell(label, className, ...children) {
  const td = el('td', className, ...children);
  td.dataset.label = label;
  return td;
}

export function row(guard, slots, isChosen) {
  const minute = guard.lastMinute;
  const count = (label, value) => cell(label, value ? 'n nonzero' : 'n zero', number(value));
  const button = el('button', '', el('strong', '', el('bdi', '', guard.rule)), el('small', '', el('bdi', '', guard.label)));
  const tr = el(
    'tr',
    isChosen ? 'chosen' : '',
    el('td', '', button),
    el('td', '', badge(guard), ...tags(guard)),
    el('td', '', timeline(guard.timeline.slice(-slots))),
    cell('Failure rate', '', ...failureRate(guard)),
    cell('In flight', '', ...inFlight(guard)),
    cell('Calls', 'n', number(minute.calls)),
    count('Failed attempts', minute.failed),
    count('Rejected', minute.rejected),
    count('Retries', minute.retries),
    count('Fallbacks', minute.fallbacks),
    ...['p50', 'p95', 'p99'].map((label) => cell(label, 'n', latency(minute[`${label}Millis`]))),
  );
  return keyed(keyOf(guard), tr);
}
