// What is wrong, since when, who is hurt, and what the agent does about it, in sentences.
import { el, keyed, name } from './dom.js';
import { badge, keyOf, tags } from './guards.js';
import { counts, duration, moment, number, plural } from './text.js';

export const MOST_STORIES = 3;
const MOST_LISTED = 50;
const PHRASES = { forced_open: 'forced open', limited: 'held back by our own limit', drill: 'in a drill' };

/** The guards that speak for the dependencies that are in trouble or recovering, worst first. */
export const troubled = ({ guards }) => guards.filter((guard) => guard.speaksForDependency && guard.reason);

function time(epochMillis) {
  const element = el('time', '', moment(epochMillis));
  element.title = new Date(epochMillis).toString();
  return element;
}

function response(guard) {
  if (guard.mode === 'shadow') return 'The rule is in shadow mode, so it changes no call.';
  const minute = guard.lastMinute;
  const done = [
    minute.rejected && `rejected ${plural(minute.rejected, 'call')}`,
    minute.timeouts && `timed out ${plural(minute.timeouts, 'call')}`,
    minute.retries && `retried ${plural(minute.retries, 'time')}`,
    minute.hedges && `hedged ${plural(minute.hedges, 'time')}`,
    minute.fallbacks && `answered ${plural(minute.fallbacks, 'call')} with a fallback`,
  ].filter(Boolean);
  const sentences = [
    done.length ? `In the last minute the agent ${new Intl.ListFormat('en-GB').format(done)}.` : 'The agent rejected and stopped no call in the last minute.',
  ];
  if (guard.state === 'HALF_OPEN') sentences.push('It is letting probes through.');
  if (guard.state === 'OPEN') {
    const wait = guard.breaker.secondsUntilProbe;
    sentences.push(wait > 0 ? `Next probe in ${duration(Math.ceil(wait))}.` : 'A probe is due.');
  }
  return sentences.join(' ');
}

function callers({ methods, paths }, className) {
  const parts = [methods.length > 0 && `by ${methods.join(', ')}`, paths.length > 0 && `while serving ${paths.join(', ')}`].filter(Boolean);
  return parts.length > 0 && el('p', className, el('bdi', '', `Called ${parts.join(', ')}.`));
}

/** Says since when and why a guard is in its condition, and who calls it. */
export const explanation = (guard, now) => [
  el(
    'p',
    '',
    name(guard.rule, guard.label),
    ` has been ${PHRASES[guard.condition] ?? guard.condition} since `,
    time(guard.sinceEpochMillis),
    ` (${duration(Math.max(0, now - guard.sinceEpochMillis) / 1000)}): `,
    el('bdi', '', `${guard.reason}.`),
    ...tags(guard),
  ),
  el('p', '', response(guard)),
  callers(guard.callers, 'callers'),
];

export function stories(overview) {
  const all = troubled(overview);
  const told = all.slice(0, MOST_STORIES).map((guard) => keyed(keyOf(guard), el('div', 'story', badge(guard), ...explanation(guard, overview.epochMillis))));
  const untold = all.length - told.length;
  return untold ? [...told, el('p', 'muted', `and ${number(untold)} more, in the table below`)] : told;
}

export function notices({ rules, rulesFileRejected, rulesProblems, agentFaults, startedEpochMillis }, hasRestarted) {
  const notice = (title, ...rest) => el('div', 'notice', el('strong', '', `⚠ ${title} `), ...rest);
  const drills = rules.filter((rule) => rule.injecting).map((rule) => rule.name);
  const problems = el('ul', '', ...rulesProblems.map((problem) => el('li', '', el('bdi', '', problem))));
  return [
    hasRestarted && notice('The application or its agent restarted', 'at ', time(startedEpochMillis), '. The history and the counts from before that are gone.'),
    rulesFileRejected && notice('The rules file was rejected.', 'The last good rules are in force.', problems),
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

export const unguarded = (overview) =>
  list(
    overview.unguarded,
    ({ target, what, shadowRule, callers: sampled }) => [
      name(target, what),
      shadowRule && el('bdi', 'muted', ` only watched by the shadow rule ${shadowRule}`),
      callers(sampled, 'muted'),
    ],
    'None has been seen.',
  );

export function shadows({ guards, rules }) {
  const acted = guards.filter((guard) => Object.keys(guard.wouldHave ?? {}).length || (guard.wouldHave && guard.breaker?.reason));
  return list(
    acted,
    (guard) => [
      name(guard.rule, guard.label),
      el('p', '', [guard.breaker?.reason && 'breaker open', counts(guard.wouldHave)].filter(Boolean).join(' · ')),
    ],
    rules.some((rule) => rule.mode === 'shadow') ? 'Nothing so far.' : 'No rule is in shadow mode.',
  );
}

export const unmatched = ({ rules }) =>
  list(
    rules.filter((rule) => !rule.matched && rule.mode !== 'off'),
    (rule) => [name(rule.name), el('span', 'muted', rule.woven === false ? ' no loaded class has its method' : ' no call so far')],
    'Every rule has matched a call.',
  );

export function eventLines(events) {
  const lines = events.slice(-100).reverse().map((event) => {
    const text = el('span', '', event.rule && name(event.rule, event.target), event.rule && ' ', el('bdi', '', event.message));
    return keyed(event.id, el('li', '', time(event.time), el('span', `level ${event.level}`, event.level), text));
  });
  return lines.length ? lines : [el('li', 'muted', 'None so far.')];
}
