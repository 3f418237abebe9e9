import type { ReactNode } from 'react';
import type { SourceQuery } from '#libs/api/documents';
import { useCatalog } from '../session/catalog.js';
import { useApi } from '../session/hooks.js';
import { profileOf } from '../sources/vendor.js';
import { visible } from '../ui/format.js';

/** For an input whose `list` is this `id`: the types that have arrived, then the usual ones of the source's vendor. */
export function TypeSuggestions({ id, of }: { id: string; of: SourceQuery }): ReactNode {
  const seen = useApi('listEventTypes', { query: of }).data?.event_types ?? [];
  const source = useCatalog().data?.sources.find(({ connection_id }) => connection_id === of.connection_id);
  const types = new Set([...seen, ...((source && profileOf(source).eventTypes) ?? [])]);
  return (
    <datalist id={id}>
      {[...types]
        .filter((type) => visible(type) === type)
        .map((type) => (
          <option key={type} value={type} />
        ))}
    </datalist>
  );
}
