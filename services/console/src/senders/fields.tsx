import type { ReactNode } from 'react';
import { HMAC_CHOICES, SENDER_METHODS } from '#libs/vendors';
import { SelectField, TextField } from '../ui/fields.js';
import type { Draft } from './draft.js';

interface FieldsProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
}

const KINDS = [
  ['hmac', 'An HMAC signature'],
  ['header', 'A token in a header'],
  ['query', 'A token in the query'],
  ['basic', 'Basic authentication'],
] as const;

const SEPARATORS = [
  ['', 'None: one value'],
  [',', 'A comma'],
  [';', 'A semicolon'],
  [' ', 'A space'],
] as const;

const TIME_PLACES = [
  ['none', 'None'],
  ['header', 'In a header'],
  ['item', "In the signature's list"],
] as const;

const UNITS = [
  ['s', 'Seconds'],
  ['ms', 'Milliseconds'],
  ['rfc3339', 'RFC 3339'],
] as const;

function choices(name: keyof typeof HMAC_CHOICES): [string, string][] {
  return HMAC_CHOICES[name].map((each) => [each, each]);
}

function bind<Name extends keyof Draft>(
  { draft, onChange }: FieldsProps,
  name: Name,
): { value: Draft[Name]; onChange: (value: Draft[Name]) => void } {
  return { value: draft[name], onChange: (value) => onChange({ ...draft, [name]: value }) };
}

function HmacFields(props: FieldsProps): ReactNode {
  const { timeIn } = props.draft;
  return (
    <>
      <div className="fields">
        <SelectField label="Algorithm" options={choices('algorithm')} {...bind(props, 'algorithm')} />
        <SelectField
          label="Encoding"
          hint="Of the signature."
          options={choices('encoding')}
          {...bind(props, 'encoding')}
        />
        <SelectField
          label="Key"
          hint="Whether the secret is decoded first."
          options={choices('key')}
          {...bind(props, 'key')}
        />
        <SelectField<string>
          label="Separator"
          hint="For a list such as t=…,v1=…"
          options={SEPARATORS}
          {...bind(props, 'separator')}
        />
      </div>
      <TextField
        label="Signed text"
        hint="With {body}, {timestamp}, {id}, {url} or {method} in it. \n is a line feed."
        mono
        {...bind(props, 'signed')}
      />
      <div className="fields">
        <SelectField label="Timestamp" options={TIME_PLACES} {...bind(props, 'timeIn')} />
        {timeIn !== 'none' && (
          <>
            <TextField
              label={`Timestamp ${timeIn}`}
              placeholder={timeIn === 'item' ? 't=' : 'X-Acme-Time'}
              mono
              {...bind(props, 'time')}
            />
            <SelectField<string> label="Unit" options={UNITS} {...bind(props, 'unit')} />
            <TextField
              label="Tolerance in seconds"
              hint="Empty where a retry keeps its first time."
              inputMode="numeric"
              {...bind(props, 'tolerance')}
            />
          </>
        )}
      </div>
    </>
  );
}

export function SenderFields(props: FieldsProps): ReactNode {
  const { kind, methods } = props.draft;
  const setMethods = bind(props, 'methods').onChange;
  return (
    <>
      <SelectField label="Verified by" options={KINDS} {...bind(props, 'kind')} />
      {kind === 'query' && <TextField label="Parameter" placeholder="token" mono {...bind(props, 'query')} />}
      {(kind === 'hmac' || kind === 'header') && (
        <div className="fields">
          <TextField
            label="Header"
            placeholder={kind === 'hmac' ? 'X-Acme-Signature' : 'X-Api-Key'}
            mono
            {...bind(props, 'header')}
          />
          <TextField
            label="Prefix"
            hint={`What comes first, such as “${kind === 'hmac' ? 'sha256=' : 'Bearer '}”.`}
            mono
            {...bind(props, 'prefix')}
          />
        </div>
      )}
      {kind === 'hmac' && <HmacFields {...props} />}
      <div className="fields">
        <TextField
          label="Event id"
          hint="A header, or a pointer such as /id. Without one, every delivery is an event."
          mono
          {...bind(props, 'id')}
        />
        <TextField label="Event type" hint="A header, or a pointer such as /event." mono {...bind(props, 'type')} />
      </div>
      <div className="row" role="group" aria-label="Methods">
        {SENDER_METHODS.map((method) => (
          <label key={method} className="row">
            <input
              type="checkbox"
              checked={methods.includes(method)}
              onChange={({ target }) =>
                setMethods(SENDER_METHODS.filter((each) => (each === method ? target.checked : methods.includes(each))))
              }
            />
            {method}
          </label>
        ))}
      </div>
    </>
  );
}
