// The table of guards.
import { el, latency, number, percent } from './text.js';

export const keyOf = (guard) => JSON.stringify([guard.rule, guard.target]);

/** The shape, word and tone of a guard's state. */
export function stateOf(guard) {
  if (guard.state === 'OPEN') return ['■', 'OPEN', 'down'];
  if (guard.state === 'HALF_OPEN') return ['◐', 'HALF-OPEN', 'probing'];
  if (guard.state === 'FORCED_OPEN') return ['□', 'FORCED OPEN', 'forced_open'];
  if (guard.condition === 'degraded') return ['▲', 'DEGRADED', 'degraded'];
  if (guard.condition === 'idle') return ['○', 'IDLE', 'idle'];
  return ['●', guard.state === 'CLOSED' ? 'CLOSED' : 'HEALTHY', 'healthy'];
}

export function badge(guard) {
  const [shape, word, tone] = stateOf(guard);
  return el('span', `badge ${tone}`, `${shape} ${word}`);
}

export const tags = (guard) =>
  [guard.mode === 'shadow' && 'shadow', guard.mode === 'off' && 'off', guard.breaker?.flapping && 'flapping']
    .filter(Boolean)
    .map((word) => el('span', 'tag', word));

function timeline(breaker, slots) {
  if (!breaker) return el('span', 'muted', 'no breaker');
  const stays = breaker.timeline.slice(-slots).match(/(.)\1*/g).map((run) => {
    const stay = el('i', `stay ${run[0]}`);
    stay.style.flexGrow = run.length;
    return stay;
  });
  return el('div', 'timeline', ...stays);
}

function meter(share, isOver, mark) {
  const bar = el('i');
  bar.style.width = `${Math.min(100, share)}%`;
  const line = mark !== undefined && el('b');
  if (line) line.style.left = `${mark}%`;
  return el('span', isOver ? 'meter over' : 'meter', bar, line);
}

function failureRate(breaker) {
  if (!breaker) return [el('span', 'zero', '–')];
  const { failureRate: rate, failureRateThreshold: threshold } = breaker;
  return [
    meter(rate ?? 0, rate >= threshold, threshold),
    rate === undefined ? '–' : percent(rate),
    el('small', '', ` / ${percent(threshold)}`),
  ];
}

function bulkhead({ bulkhead: walls, inFlight }) {
  if (!walls) return [el('span', 'zero', '–')];
  if (!walls.limit) return [`${inFlight}`, el('small', '', ' / auto')];
  return [
    meter((100 * inFlight) / walls.limit, inFlight >= walls.limit),
    `${inFlight}`,
    el('small', '', ` / ${walls.limit}${walls.waiting ? `, ${walls.waiting} waiting` : ''}`),
  ];
}

export function row(guard, slots, isChosen) {
  const minute = guard.lastMinute;
  const button = el(
    'button',
    '',
    el('strong', '', el('bdi', '', guard.rule), ...tags(guard)),
    el('small', '', el('bdi', '', guard.target)),
  );
  button.title = `${guard.rule} (${guard.target})`;
  const tr = el(
    'tr',
    isChosen ? 'chosen' : '',
    el('td', '', badge(guard)),
    el('td', '', button),
    el('td', '', timeline(guard.breaker, slots)),
    el('td', '', ...failureRate(guard.breaker)),
    el('td', 'n', number(minute.successful + minute.failed + minute.rejected)),
    ...[minute.failed, minute.rejected, minute.retries, minute.fallbacks].map((count) =>
      el('td', count ? 'n nonzero' : 'n zero', number(count)),
    ),
    ...[minute.p50Millis, minute.p95Millis, minute.p99Millis].map((millis) => el('td', 'n', latency(millis))),
    el('td', '', ...bulkhead(guard)),
  );
  tr.dataset.key = keyOf(guard);
  return tr;
}
