import type { ReactNode } from 'react';
import type { SourceQuery } from '#libs/api/documents';
import { useCatalog } from '../session/catalog.js';
import { useApi } from '../session/hooks.js';
import { profileOf } from '../sources/vendor.js';
import { Select } from '../ui/fields.js';
import { visible } from '../ui/format.js';

/** The types that have arrived, then the usual ones of the source's vendor. One with hidden characters is left out. */
function useEventTypes(of: SourceQuery): string[] {
  const seen = useApi('listEventTypes', { query: of }).data?.event_types ?? [];
  const source = useCatalog().data?.sources.find(({ connection_id }) => connection_id === of.connection_id);
  const types = new Set([...seen, ...(source ? profileOf(source).eventTypes : [])]);
  return [...types].filter((type) => visible(type) === type);
}

/** For an input whose `list` is this `id`. */
export function TypeSuggestions({ id, of }: { id: string; of: SourceQuery }): ReactNode {
  return (
    <datalist id={id}>
      {useEventTypes(of).map((type) => (
        <option key={type} value={type} />
      ))}
    </datalist>
  );
}

interface AddTypeProps {
  of: SourceQuery;
  /** Types, one a line. */
  value: string;
  onChange: (value: string) => void;
}

/** Suggestions for a text area, which cannot have a `list`. */
export function AddType({ of, value, onChange }: AddTypeProps): ReactNode {
  const listed = value.split('\n').map((line) => line.trim());
  const offered = useEventTypes(of).filter((type) => !listed.includes(type));
  // In a routine a bare `*` is a wildcard.
  const options = offered.map((type) => [type.replaceAll('*', '\\*'), type] as const);
  return (
    <Select
      aria-label="Add a type"
      value=""
      onChange={(type) => onChange([...listed.filter(Boolean), type].join('\n'))}
      options={[['', 'Add a type…'], ...options]}
    />
  );
}
