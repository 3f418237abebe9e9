import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './styles/index.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './session/cache.js';
import { signInByLink, takeFragment } from './session/link.js';
import { TerminalCode } from './session/terminal-code.js';
import { App } from './shell/app.js';
import { applyTheme } from './shell/theme.js';

applyTheme();
const terminalCode = takeFragment('cli-code');
await signInByLink();
// A link that is pasted over an open console changes only the fragment, which loads nothing.
addEventListener('hashchange', () => void signInByLink());

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      {terminalCode ? <TerminalCode code={terminalCode} /> : <App />}
    </QueryClientProvider>
  </StrictMode>,
);
