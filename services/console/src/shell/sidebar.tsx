import { LogOut, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { leave } from '../session/link.js';
import { useSession } from '../session/session.js';
import { Link } from '../ui/link.js';
import { confirmLeaving } from '../ui/unsaved.js';
import { Brand } from './brand.js';
import { SECTIONS } from './sections.js';
import { Shortcuts } from './shortcuts.js';
import { toggleTheme } from './theme.js';
import { WorkspacePicker } from './workspace-picker.js';

export function Sidebar(): ReactNode {
  const { actor, can } = useSession();
  const [here] = useLocation();
  const concerns = useApi('listConcerns', {}, { everyMs: SLOW_MS }).data?.concerns ?? [];
  const sections = SECTIONS.filter(({ needs }) => can(needs));
  return (
    <aside className="sidebar">
      <Brand />
      <WorkspacePicker />
      <nav aria-label="Sections">
        {sections.map(({ path, title, icon: Icon }) => (
          <Link key={path} to={path} aria-current={`/${here.split('/')[1]}` === path ? 'page' : undefined}>
            <Icon />
            {title}
            {path === '/' && concerns.length > 0 && (
              <span className={`count ${concerns[0]?.severity === 'problem' ? 'bad' : 'warn'}`} title="Needs attention">
                {concerns.length}
              </span>
            )}
          </Link>
        ))}
      </nav>
      <footer>
        <span className="who clip" title={`Signed in as ${actor.email ?? actor.name}, with the role ${actor.role}`}>
          {actor.name}
          {actor.name !== actor.role && <small> {actor.role}</small>}
        </span>
        <Shortcuts sections={sections} />
        <button className="icon" onClick={toggleTheme} aria-label="Switch theme" title="Switch between light and dark">
          <SunMoon />
        </button>
        <button
          className="icon"
          onClick={() => confirmLeaving(() => void leave())}
          aria-label="Sign out"
          title="Sign out"
        >
          <LogOut />
        </button>
      </footer>
    </aside>
  );
}
