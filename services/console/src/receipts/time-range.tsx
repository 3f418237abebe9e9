import { type ReactNode, useState } from 'react';
import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS, SECOND_MS } from '#libs/model';
import { Dialog } from '../ui/dialog.js';
import { Select, TextField } from '../ui/fields.js';
import { formatTime } from '../ui/format.js';
import { useParams } from '../ui/link.js';
import { Notice } from '../ui/notice.js';

const CUSTOM = 'custom';

const CHOICES = [
  ['', 'Any time'],
  [String(HOUR_MS), 'Last hour'],
  [String(DAY_MS), 'Last 24 hours'],
  [String(7 * DAY_MS), 'Last 7 days'],
  [CUSTOM, 'Custom range…'],
] as const;

/** As a `datetime-local` input holds it: to the minute, in the browser's time zone. */
function localText(at = ''): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

function instantOf(local: string): string {
  return local && formatInstant(Date.parse(local));
}

function RangeDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [params, setParams] = useParams();
  const [since, setSince] = useState(localText(params.since));
  const [before, setBefore] = useState(localText(params.before));
  const backwards = since !== '' && before !== '' && before <= since;
  const input = { type: 'datetime-local', min: '1970-01-02T00:00', max: '9999-01-01T00:00' };
  return (
    <Dialog title="Custom range" onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          setParams({ since: instantOf(since), before: instantOf(before) });
          onClose();
        }}
      >
        <TextField label="From" {...input} value={since} onChange={setSince} />
        <TextField
          label="Until"
          hint="Both are in your time zone, and either may be empty."
          {...input}
          value={before}
          onChange={setBefore}
        />
        {backwards && <Notice tone="bad">The range must end after it starts.</Notice>}
        <div className="row submit">
          <button className="primary" disabled={backwards}>
            Apply
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** Sets the address's `since` and `before`. */
export function TimeRange(): ReactNode {
  const [{ since, before }, setParams] = useParams();
  const [custom, setCustom] = useState(false);
  const shown = (at?: string): string | undefined =>
    at && !Number.isNaN(Date.parse(at)) ? formatTime(at, 'minute') : at;
  const given = before ? `${shown(since) ?? 'Up'} to ${shown(before)}` : since && `Since ${shown(since)}`;
  const choose = (choice: string): void => {
    if (choice === CUSTOM) return setCustom(true);
    setParams({
      before: null,
      since: choice && formatInstant(Math.floor((Date.now() - Number(choice)) / SECOND_MS) * SECOND_MS),
    });
  };
  return (
    <>
      <Select
        aria-label="Time"
        className={given && 'set range'}
        value={given ?? ''}
        onChange={choose}
        options={CHOICES}
      />
      {custom && <RangeDialog onClose={() => setCustom(false)} />}
    </>
  );
}
