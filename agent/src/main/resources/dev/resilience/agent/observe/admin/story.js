// What is wrong, since when, and what the agent does about it, in sentences.
import { badge, tags } from './guards.js';
import { clock, counts, duration, el, name, number, percent, plural } from './text.js';

const MOST_STORIES = 3;
const MOST_LISTED = 50;
const TROUBLES = { down: 'down', forced_open: 'forced open', degraded: 'degraded' };

export function headline({ guards }) {
  if (guards.length === 0) return 'No call has matched a rule yet';
  const troubles = Object.entries(TROUBLES)
    .map(([condition, word]) => [guards.filter((guard) => guard.condition === condition).length, word])
    .filter(([count]) => count > 0);
  if (troubles.length === 0) return `No dependency is failing, of ${number(guards.length)} guarded`;
  const [[count, word], ...others] = troubles;
  const noun = guards.length === 1 ? 'dependency' : 'dependencies';
  return [
    `${number(count)} of ${number(guards.length)} ${noun} ${count === 1 ? 'is' : 'are'} ${word}`,
    ...others.map(([more, what]) => `${number(more)} ${what}`),
  ].join(', ');
}

function trouble(guard, now) {
  const { breaker, lastMinute: minute } = guard;
  if (guard.condition === 'forced_open') return ' is forced open by the rules file.';
  if (guard.condition === 'down') {
    // The wait that the reason ends with is long out of date.
    const reason = (breaker.reason ?? '').replace(/; next probe in [^;]*$/, '');
    const since = clock(now - breaker.outageSeconds * 1000);
    return ` has been down since ${since} (${duration(breaker.outageSeconds)}): ${reason}.`;
  }
  const bad = minute.failed + minute.rejected;
  const share = percent((100 * bad) / (bad + minute.successful));
  return `: ${share} of calls failed or were rejected in the last minute.`;
}

function response(guard) {
  const minute = guard.lastMinute;
  const done = [
    minute.rejected && `rejected ${plural(minute.rejected, 'call')}`,
    minute.timeouts && `timed out ${plural(minute.timeouts, 'call')}`,
    minute.retries && `retried ${plural(minute.retries, 'time')}`,
    minute.hedges && `hedged ${plural(minute.hedges, 'time')}`,
    minute.fallbacks && `answered ${plural(minute.fallbacks, 'call')} with a fallback`,
  ].filter(Boolean);
  const sentences = [
    done.length ? `In the last minute the agent ${new Intl.ListFormat('en-GB').format(done)}.` : 'The agent changed no call in the last minute.',
  ];
  if (guard.state === 'CLOSED' && guard.breaker.timeline.slice(-14).includes('o')) {
    sentences.push(`The breaker closed again ${duration(guard.breaker.secondsInState)} ago.`);
  }
  if (guard.state === 'HALF_OPEN') sentences.push('It is letting probes through.');
  if (guard.state === 'OPEN') {
    const wait = guard.breaker.secondsUntilProbe;
    sentences.push(wait > 0 ? `Next probe in ${duration(Math.ceil(wait))}.` : 'A probe is due.');
  }
  return sentences.join(' ');
}

export function stories({ guards, epochMillis }) {
  const troubled = guards.filter((guard) => guard.condition in TROUBLES);
  const told = troubled.slice(0, MOST_STORIES).map((guard) =>
    el(
      'div',
      'story',
      badge(guard),
      el('p', '', name(guard.rule, guard.target), trouble(guard, epochMillis), ...tags(guard)),
      el('p', '', response(guard)),
    ),
  );
  const untold = troubled.length - told.length;
  return untold ? [...told, el('p', 'muted', `and ${number(untold)} more, in the table below`)] : told;
}

export function notices({ rules, rulesFileRejected, agentFaults }) {
  const notice = (title, ...rest) => el('p', 'notice', el('strong', '', `⚠ ${title} `), ...rest);
  const drills = rules.filter((rule) => rule.injecting).map((rule) => rule.name);
  return [
    rulesFileRejected && notice('The rules file was rejected.', 'The last good rules are in force; its errors are among the warnings below.'),
    drills.length > 0 && notice('Fault injection is on', 'in ', el('bdi', '', drills.slice(0, MOST_LISTED).join(', ')), ', so failures there may be a drill.'),
    ...rules
      .filter((rule) => rule.queued || rule.setAside)
      .map((rule) => notice('Requests are on disk', 'for ', name(rule.name), `: ${number(rule.queued)} waiting, ${number(rule.setAside)} set aside.`)),
    agentFaults > 0 && notice(`The agent has had ${plural(agentFaults, 'fault')}.`, 'Some calls may have run unguarded; see the log.'),
  ].filter(Boolean);
}

function list(items, describe, ifEmpty) {
  const lines = items.slice(0, MOST_LISTED).map((item) => el('li', '', ...describe(item)));
  if (items.length > lines.length) lines.push(el('li', 'muted', `and ${number(items.length - lines.length)} more`));
  return lines.length ? lines : [el('li', 'muted', ifEmpty)];
}

export function shadows({ guards, rules }) {
  const acted = guards.filter((guard) => Object.keys(guard.wouldHave ?? {}).length || (guard.wouldHave && guard.breaker?.reason));
  return list(
    acted,
    (guard) => [
      name(guard.rule, guard.target),
      el('p', '', [guard.breaker?.reason && 'been open now', counts(guard.wouldHave)].filter(Boolean).join(' · ')),
    ],
    rules.some((rule) => rule.mode === 'shadow') ? 'Changed no call so far.' : 'No rule is in shadow mode.',
  );
}

export const unmatched = ({ rules }) =>
  list(
    rules.filter((rule) => !rule.matched && rule.mode !== 'off'),
    (rule) => [name(rule.name), el('span', 'muted', rule.woven === false ? ' no loaded class has its method' : ' no call so far')],
    'Every rule has matched a call.',
  );

export function happenings(events) {
  const lines = events.slice(-100).reverse().map((event) =>
    el(
      'li',
      '',
      el('time', 'muted', clock(event.time)),
      el('span', `level ${event.level}`, event.level),
      el('span', '', event.rule && name(event.rule, event.target), event.rule && ' ', el('bdi', '', event.message)),
    ),
  );
  return lines.length ? lines : [el('li', 'muted', 'None so far.')];
}
