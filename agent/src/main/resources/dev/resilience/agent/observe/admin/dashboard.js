// Keeps the page up to date: it asks for the guards every two seconds, and at once after an event.
import { draw } from './charts.js';
import { badge, keyOf, row, stateOf } from './guards.js';
import { happenings, headline, notices, shadows, stories, unmatched } from './story.js';
import { byId, clock, counts, duration, fill, name, number } from './text.js';

const POLL_MILLIS = 2000;
const LEAST_GAP_MILLIS = 500;
const PATIENCE_MILLIS = 10_000;
const PAGE_OF_ROWS = 25;
const FEWEST_SLOTS = 24;
const MOST_SLOTS = 180;

let overview;
let chosenKey;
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
  const wanted = byId('filter').value.trim().toLowerCase();
  const matching = overview.guards.filter((guard) =>
    `${guard.rule} ${guard.target} ${stateOf(guard)[1]} ${guard.mode}`.toLowerCase().includes(wanted),
  );
  const shown = matching.slice(0, rowsWanted);
  const focused = document.activeElement.closest('tr')?.dataset.key;
  const detailed = chosen();
  fill(byId('guards'), shown.map((guard) => row(guard, slots(), guard === detailed)));
  [...byId('guards').rows].find((tr) => tr.dataset.key === focused)?.querySelector('button').focus({ preventScroll: true });
  byId('span').textContent = `Last ${duration(slots() * overview.slotSeconds)}`;
  byId('shown').textContent = `${number(shown.length)} of ${number(matching.length)} shown`;
  byId('more').hidden = shown.length === matching.length;
}

async function showDetail() {
  const guard = chosen();
  const history = guard && (await get(`history?${new URLSearchParams({ rule: guard.rule, target: guard.target })}`));
  if (guard !== chosen()) return;
  byId('detail').hidden = !history;
  if (history) {
    fill(byId('detail-name'), [name(guard.rule, guard.target), ' ', badge(guard)]);
    fill(byId('totals'), [`Since its first call: ${counts(guard.counts) || 'none has ended'}`]);
    draw(guard, history, slots());
  }
}

function showOverview() {
  const title = headline(overview);
  document.title = `${title} · resilience-agent`;
  fill(byId('headline'), [title]);
  byId('verdict').className = overview.guards[0]?.condition ?? 'idle';
  byId('process').textContent = `${location.host} · up ${duration(overview.uptimeSeconds)} · live, as of ${clock(overview.epochMillis)}`;
  fill(byId('stories'), stories(overview));
  fill(byId('notices'), notices(overview));
  fill(byId('shadow'), shadows(overview));
  fill(byId('unmatched'), unmatched(overview));
  showTable();
}

function showLost(isLost) {
  document.body.classList.toggle('stale', isLost);
  byId('lost').hidden = !isLost;
  if (isLost) {
    const age = overview ? ` What you see is from ${clock(overview.epochMillis)}.` : '';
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
    if (wantsEvents) fill(byId('events'), happenings((await get('events')).events));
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

byId('filter').addEventListener('input', () => {
  rowsWanted = PAGE_OF_ROWS;
  if (overview) showTable();
});
byId('more').addEventListener('click', () => {
  rowsWanted *= 2;
  showTable();
});
byId('guards').addEventListener('click', async (click) => {
  chosenKey = click.target.closest('tr')?.dataset.key;
  showTable();
  await showDetail();
  byId('detail').scrollIntoView({ block: 'nearest' });
});
document.addEventListener('visibilitychange', listen);
listen();

for (let askedAt = -Infinity; ; await new Promise((resume) => setTimeout(resume, LEAST_GAP_MILLIS))) {
  if (!document.hidden && (hasNews || performance.now() - askedAt >= POLL_MILLIS)) {
    askedAt = performance.now();
    await refresh();
  }
}
