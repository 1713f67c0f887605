// Numbers, times and counts as the page spells them.

const exact = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const number = (value) => (value < 100_000 ? exact : compact).format(value);

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

export const percent = (value) => `${Math.round(value)}%`;

/** In UTC and with its date, as in the log, wherever the browser is. */
export const moment = (epochMillis) => new Date(epochMillis).toISOString().replace(/\.\d+/, '');

export const timeOfDay = (epochMillis) => moment(epochMillis).slice(11, 19);

export function latency(millis) {
  if (millis === undefined) return '–';
  if (millis >= 1000) return `${+(millis / 1000).toPrecision(3)} s`;
  return `${millis >= 10 ? Math.round(millis) : +millis.toPrecision(2)} ms`;
}

export function duration(seconds) {
  const whole = Math.round(seconds);
  const pair = (large, unit, small, smallUnit) => `${Math.floor(large)}${unit}${small ? ` ${small}${smallUnit}` : ''}`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(whole / 60, 'm', whole % 60, 's');
  if (whole < 86400) return pair(whole / 3600, 'h', Math.floor(whole / 60) % 60, 'm');
  return pair(whole / 86400, 'd', Math.floor(whole / 3600) % 24, 'h');
}

const SINGULARS = { timeouts: 'timeout', retries: 'retry', hedges: 'hedge' };

/** Running counts, such as {rejected_open: 3}, as "3 rejected (open)". */
export const counts = (totals) =>
  Object.entries(totals)
    .map(([key, value]) => [value === 1 ? (SINGULARS[key] ?? key) : key, value])
    .map(([key, value]) => `${number(value)} ${key.replace(/^(rejected|fallback)_(.*)/, '$1 ($2)').replaceAll('_', ' ')}`)
    .join(' · ');
