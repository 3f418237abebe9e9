import { Keyboard } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { Dialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { useGo } from '../ui/link.js';
import { confirmLeaving } from '../ui/unsaved.js';
import type { Section } from './sections.js';

function focusRow(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('main .row-link')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}

function Keys({ keys }: { keys: string[] }): ReactNode {
  return keys.map((key) => <kbd key={key}>{key}</kbd>);
}

export function Shortcuts({ sections }: { sections: Section[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const go = useGo();
  const previous = useRef('');

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.target as Element).closest('input, textarea, select, dialog')) return;
    const section = previous.current === 'g' && sections.find(({ key }) => key === event.key);
    previous.current = event.key;
    if (section) confirmLeaving(() => go(section.path));
    else if (event.key === 'j' || event.key === 'k') focusRow(event.key === 'j' ? 1 : -1);
    else if (event.key === '/') document.querySelector<HTMLElement>('main input[type=search]')?.focus();
    else if (event.key === '?') setOpen(true);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  return (
    <>
      <button className="icon keys" onClick={() => setOpen(true)} aria-label="Shortcuts" title="Keyboard shortcuts">
        <Keyboard />
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <Facts
            of={{
              ...Object.fromEntries(sections.map(({ title, key }) => [title, <Keys key={key} keys={['g', key]} />])),
              'Next row': <Keys keys={['j']} />,
              'Previous row': <Keys keys={['k']} />,
              'Open the row': <Keys keys={['Enter']} />,
              Search: <Keys keys={['/']} />,
            }}
          />
        </Dialog>
      )}
    </>
  );
}
