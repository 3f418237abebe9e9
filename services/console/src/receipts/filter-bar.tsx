import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DAY_MS, formatInstant, HOUR_MS, RESULTS, RUN_STATUSES, SECOND_MS } from '#libs/model';
import { useCatalog } from '../session/catalog.js';
import { useSession } from '../session/session.js';
import { Select, TextInput } from '../ui/fields.js';
import { formatTime } from '../ui/format.js';
import { useGo, useParams } from '../ui/link.js';
import { SearchBox } from '../ui/search-box.js';

/** The address uses the API's own names. */
export const FILTERS = [
  'connection_id',
  'subscription_id',
  'routine_id',
  'event_type',
  'delivery_id',
  'result',
  'run_status',
  'since',
  'before',
] as const;

const SPANS = [
  [String(HOUR_MS), 'Last hour'],
  [String(DAY_MS), 'Last 24 hours'],
  [String(7 * DAY_MS), 'Last 7 days'],
] as const;

/** Sets one parameter of the address. */
export function Pick({
  name,
  label,
  options,
}: {
  name: string;
  label: string;
  options: (readonly [string, string])[];
}): ReactNode {
  const [{ [name]: value = '' }, setParams] = useParams();
  return (
    <Select
      aria-label={label}
      className={value && 'set'}
      value={value}
      onChange={(to) => setParams({ [name]: to })}
      options={[['', `Any ${label.toLowerCase()}`], ...options]}
    />
  );
}

/** What is typed takes effect on Enter, on leaving the box, or on emptying it. */
function Typed({ name, label, search }: { name: string; label: string; search?: boolean }): ReactNode {
  const [{ [name]: applied = '' }, setParams] = useParams();
  const [typed, setTyped] = useState<string>();
  const apply = (text = typed): void => {
    if (text !== undefined && text.trim() !== applied) setParams({ [name]: text.trim() });
    setTyped(undefined);
  };
  const Box = search ? SearchBox : TextInput;
  return (
    <Box
      aria-label={label}
      placeholder={label}
      className={applied && 'set'}
      value={typed ?? applied}
      onChange={(text) => (text === '' ? apply('') : setTyped(text))}
      onBlur={() => apply()}
      onKeyDown={({ key }) => key === 'Enter' && apply()}
    />
  );
}

function Since(): ReactNode {
  const [{ since, before }, setParams] = useParams();
  const shown = (at?: string): string | undefined =>
    at && !Number.isNaN(Date.parse(at)) ? formatTime(at, 'minute') : at;
  const given = before ? `${shown(since) ?? 'Up'} to ${shown(before)}` : since && `Since ${shown(since)}`;
  const choose = (ms: string): void =>
    setParams({
      before: null,
      since: ms && formatInstant(Math.floor((Date.now() - Number(ms)) / SECOND_MS) * SECOND_MS),
    });
  return (
    <Select
      aria-label="Time"
      className={given && 'set'}
      value={given ?? ''}
      onChange={choose}
      options={[['', 'Any time'], ...SPANS]}
    />
  );
}

export function FilterBar(): ReactNode {
  const [params] = useParams();
  const go = useGo();
  const { sources = [], routines = [] } = useCatalog().data ?? {};
  const plain = (values: readonly string[]): [string, string][] => values.map((value) => [value, value]);
  return (
    <div className="filters" role="search">
      <div className="row">
        {useSession().can('body.read') && (
          <Typed search name="text" label="Search the bodies, such as for an order number" />
        )}
        <Typed name="event_type" label="Event type" />
        <Typed name="delivery_id" label="Delivery id" />
      </div>
      <div className="row">
        <Pick name="connection_id" label="Source" options={sources.map((each) => [each.connection_id, each.name])} />
        <Pick name="routine_id" label="Routine" options={routines.map((each) => [each.routine_id, each.name])} />
        <Pick name="result" label="Result" options={plain(RESULTS)} />
        <Pick name="run_status" label="Run status" options={plain(RUN_STATUSES)} />
        <Since />
        <button disabled={![...FILTERS, 'text'].some((name) => params[name])} onClick={() => go('/receipts')}>
          <X /> Clear
        </button>
      </div>
    </div>
  );
}
