const KEY = 'hookwell.theme';

function showChosen(): void {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? '';
}

/** Without a choice, the system's theme applies. A choice made in another tab applies here too. */
export function applyTheme(): void {
  showChosen();
  addEventListener('storage', showChosen);
}

export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (document.documentElement.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  if (next === system) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  showChosen();
}
