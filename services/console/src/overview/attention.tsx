import { ChevronRight, CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Concern, pageOf } from '#libs/model';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { visible } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Panel } from '../ui/page.js';

function Item({ concern }: { concern: Concern }): ReactNode {
  return (
    <li>
      {concern.severity === 'problem' ? (
        <CircleAlert className="bad" aria-label="Problem" />
      ) : (
        <TriangleAlert className="warn" aria-label="Warning" />
      )}
      <Link className="row-link clip" {...pageOf(concern)}>
        {concern.name}
      </Link>
      <p>
        {visible(concern.detail)} <span className="muted">{concern.advice}</span>
      </p>
      <ChevronRight className="faint" />
    </li>
  );
}

export function Attention(): ReactNode {
  return (
    <Panel title="Needs attention" flush>
      <Loaded query={useApi('listConcerns', {}, { everyMs: SLOW_MS })}>
        {({ concerns }) =>
          concerns.length === 0 ? (
            <p className="row inset muted">
              <CircleCheck className="good" /> Nothing. No key is near its end, and no run is failing or left waiting.
            </p>
          ) : (
            <ul className="concerns">
              {concerns.map((concern) => (
                <Item key={`${concern.kind} ${concern.subject}`} concern={concern} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}
