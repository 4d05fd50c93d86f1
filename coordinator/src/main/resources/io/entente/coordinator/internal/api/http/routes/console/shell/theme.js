// Light or dark: the system's preference, until the toggle says otherwise.

const THEME = 'entente.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(THEME) ?? 'system';

/** @returns {boolean} */
export function isDark() {
  return root.dataset.theme === 'system' ? systemIsDark.matches : root.dataset.theme === 'dark';
}

/** Toggling back to what the system prefers follows the system again. */
export function toggleTheme() {
  const dark = !isDark();
  root.dataset.theme = dark === systemIsDark.matches ? 'system' : dark ? 'dark' : 'light';
  localStorage.setItem(THEME, root.dataset.theme);
}
