// Keeps the page up to date: it asks for the guards every two seconds, and at once after an event.
import { draw } from './charts.js';
import { byId, el, fill, name } from './dom.js';
import { CONDITIONS, badge, key, keyOf, matching, row, tags } from './guards.js';
import { MOST_STORIES, explanation, eventLines, notices, shadows, stories, troubled, unguarded, unmatched } from './story.js';
import { counts, duration, moment, number } from './text.js';

const POLL_MILLIS = 2000;
const LEAST_GAP_MILLIS = 500;
const PATIENCE_MILLIS = 10_000;
const PAGE_OF_ROWS = 25;
const FEWEST_SLOTS = 24;
const MOST_SLOTS = 180;

let overview;
let firstStart;
let chosenKey;
let pressedKey;
let rowsWanted = PAGE_OF_ROWS;
let hasNews = true;

async function get(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
  return response.status === 404 ? undefined : response.json();
}

/** The worst guard, until the reader picks another. */
const chosen = () => overview.guards.find((guard) => keyOf(guard) === chosenKey) ?? overview.guards[0];

/** A young process has no long past to show. */
const slots = () => Math.min(MOST_SLOTS, Math.max(FEWEST_SLOTS, Math.ceil(overview.uptimeSeconds / overview.slotSeconds)));

function showTable() {
  const found = matching(overview.guards, byId('filter').value);
  const shown = found.slice(0, rowsWanted);
  const detailed = chosen();
  fill(byId('guards'), shown.map((guard) => row(guard, slots(), guard === detailed)));
  fill(byId('key'), key(shown));
  fill(byId('span'), [`Last ${duration(slots() * overview.slotSeconds)}`]);
  fill(byId('shown'), [`${number(shown.length)} of ${number(found.length)} shown`]);
  byId('more').hidden = shown.length === found.length;
}

function noteOn(guard) {
  const isYoung = overview.uptimeSeconds < MOST_SLOTS * overview.slotSeconds;
  const isTold = troubled(overview).slice(0, MOST_STORIES).includes(guard);
  const sentences = [
    guard.mode === 'shadow' && 'This is a shadow rule: its limits and the line "simulated" are a simulation, and all else is real.',
    isYoung && `The history begins when the agent started, at ${moment(overview.startedEpochMillis)}.`,
    'Times are in UTC, as in the log.',
  ];
  return [...(guard.reason && !isTold ? explanation(guard, overview.epochMillis) : []), el('p', '', sentences.filter(Boolean).join(' '))];
}

/** The name and the charts change in one step, so that neither can stand beside another guard's. */
async function showDetail() {
  const guard = chosen();
  const history = guard && (await get(`history?${new URLSearchParams({ rule: guard.rule, target: guard.target })}`));
  if (guard !== chosen()) return;
  byId('detail').hidden = !history;
  if (history) {
    fill(byId('detail-name'), [name(guard.rule, guard.label), ' ', badge(guard), ...tags(guard)]);
    fill(byId('detail-note'), noteOn(guard));
    fill(byId('totals'), [`Since its first call: ${counts(guard.counts) || 'none has ended'}`]);
    draw(history, slots());
  }
}

function showOverview() {
  const { headline, guards, rulesVersion, uptimeSeconds, epochMillis, startedEpochMillis } = overview;
  firstStart ??= startedEpochMillis;
  document.title = `${headline} · resilience-agent`;
  fill(byId('headline'), [headline]);
  byId('verdict').className = CONDITIONS[guards.find((guard) => guard.speaksForDependency)?.condition ?? 'idle'].tone;
  fill(byId('process'), [`${location.host} · rules version `, el('code', '', rulesVersion), ` · up ${duration(uptimeSeconds)} · live, as of ${moment(epochMillis)}`]);
  fill(byId('stories'), stories(overview));
  fill(byId('notices'), notices(overview, startedEpochMillis !== firstStart));
  fill(byId('unguarded'), unguarded(overview));
  fill(byId('shadow'), shadows(overview));
  fill(byId('unmatched'), unmatched(overview));
  showTable();
}

function showLost(isLost) {
  document.body.classList.toggle('stale', isLost);
  byId('lost').hidden = !isLost;
  if (isLost) {
    const age = overview ? ` What you see is from ${moment(overview.epochMillis)}.` : '';
    fill(byId('lost'), [`⚠ The application does not answer.${age} Trying again.`]);
    byId('process').textContent = location.host;
    document.title = 'No answer · resilience-agent';
  }
}

async function refresh() {
  const wantsEvents = hasNews || !byId('lost').hidden || stream?.readyState !== EventSource.OPEN;
  hasNews = false;
  try {
    overview = await get('guards');
    showOverview();
    if (wantsEvents) fill(byId('events'), eventLines((await get('events')).events));
    await showDetail();
    showLost(false);
  } catch (error) {
    console.warn(error);
    showLost(true);
  }
}

let stream;

/** A hidden tab asks for nothing, and gives back its connection: a browser has only six a host. */
function listen() {
  stream?.close();
  if (!document.hidden) {
    stream = new EventSource('events/stream');
    stream.onopen = stream.onmessage = () => (hasNews = true);
  }
}

const keyAt = (event) => event.target.closest?.('#guards tr')?.dataset.key;

async function choose(guardKey) {
  if (guardKey === undefined) return;
  chosenKey = guardKey;
  showTable();
  await showDetail().catch(() => showLost(true));
  // A reader who has just selected a name to copy it stays where that name is.
  if (getSelection().isCollapsed) byId('detail').scrollIntoView({ block: 'nearest' });
}

byId('filter').addEventListener('input', () => {
  rowsWanted = PAGE_OF_ROWS;
  if (overview) showTable();
});
byId('more').addEventListener('click', () => {
  rowsWanted *= 2;
  showTable();
});
// A row may move while it is pressed, so the row that was pressed counts, wherever it is released.
document.addEventListener('pointerdown', (press) => (pressedKey = press.button === 0 ? keyAt(press) : undefined));
document.addEventListener('pointerup', () => choose(pressedKey));
// A click that comes from the keyboard has no pointer.
byId('guards').addEventListener('click', (click) => click.detail === 0 && choose(keyAt(click)));
document.addEventListener('visibilitychange', listen);
listen();

for (let askedAt = -Infinity; ; await new Promise((resume) => setTimeout(resume, LEAST_GAP_MILLIS))) {
  if (!document.hidden && (hasNews || performance.now() - askedAt >= POLL_MILLIS)) {
    askedAt = performance.now();
    await refresh();
  }
}
