import { useQueryClient } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { RESULTS, RUN_STATUSES } from '#libs/model';
import { useCatalog } from '../session/catalog.js';
import { useSession } from '../session/session.js';
import { Select, TextInput } from '../ui/fields.js';
import { useGo, useParams } from '../ui/link.js';
import { SearchBox } from '../ui/search-box.js';
import { TimeRange } from './time-range.js';
import { TypeSuggestions } from './type-suggestions.js';

/** The address uses the API's own names. */
export const FILTERS = [
  'connection_id',
  'subscription_id',
  'routine_id',
  'event_type',
  'evidence_id',
  'delivery_id',
  'result',
  'run_status',
  'since',
  'before',
] as const;

/** Filters that only a link sets. Each shows as a button that takes it away. */
const LINKED = { evidence_id: 'One event', subscription_id: 'One subscription' };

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

/** What is typed takes effect on Enter, on leaving the box, or on emptying it. Enter on the same text asks again. */
function Typed({
  name,
  label,
  search,
  list,
}: {
  name: string;
  label: string;
  search?: boolean;
  list?: string;
}): ReactNode {
  const [{ [name]: applied = '' }, setParams] = useParams();
  const [typed, setTyped] = useState<string>();
  const apply = (text = typed): void => {
    if (text !== undefined && text.trim() !== applied) setParams({ [name]: text.trim() });
    setTyped(undefined);
  };
  const cache = useQueryClient();
  const submit = (): void => {
    if ((typed ?? applied).trim() === applied) {
      void cache.resetQueries({ queryKey: ['search'] });
      void cache.invalidateQueries({ predicate: ({ queryKey }) => queryKey.includes('listReceipts') });
    }
    apply();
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
      onKeyDown={({ key }) => key === 'Enter' && submit()}
      list={list}
    />
  );
}

export function FilterBar(): ReactNode {
  const [params, setParams] = useParams();
  const typesId = useId();
  const go = useGo();
  const { sources = [], routines = [] } = useCatalog().data ?? {};
  const plain = (values: readonly string[]): [string, string][] => values.map((value) => [value, value]);
  return (
    <div className="filters" role="search">
      <div className="row">
        {useSession().can('body.read') && (
          <Typed search name="text" label="Search the bodies, such as for an order number" />
        )}
        <Typed name="event_type" label="Event type" list={typesId} />
        <TypeSuggestions id={typesId} of={{ connection_id: params.connection_id, routine_id: params.routine_id }} />
        <Typed name="delivery_id" label="Delivery id" />
      </div>
      <div className="row">
        <Pick name="connection_id" label="Source" options={sources.map((each) => [each.connection_id, each.name])} />
        <Pick name="routine_id" label="Routine" options={routines.map((each) => [each.routine_id, each.name])} />
        <Pick name="result" label="Result" options={plain(RESULTS)} />
        <Pick name="run_status" label="Run status" options={plain(RUN_STATUSES)} />
        <TimeRange />
        {Object.entries(LINKED).map(
          ([name, title]) =>
            params[name] && (
              <button
                key={name}
                className="set"
                title={`Stop showing only ${params[name]}`}
                onClick={() => setParams({ [name]: null })}
              >
                {title} <X />
              </button>
            ),
        )}
        <button disabled={![...FILTERS, 'text'].some((name) => params[name])} onClick={() => go('/receipts')}>
          <X /> Clear
        </button>
      </div>
    </div>
  );
}
