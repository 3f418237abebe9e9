import type { ReactNode } from 'react';
import { HMAC_CHOICES, SENDER_METHODS } from '#libs/vendors';
import { useFieldProblem } from '../ui/field-problems.js';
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
          path="verify.separator"
          hint="For a list such as t=…,v1=…"
          options={SEPARATORS}
          {...bind(props, 'separator')}
        />
      </div>
      <TextField
        label="Signed text"
        path="verify.signed"
        hint="With {body}, {timestamp}, {id}, {url} or {method} in it. \n is a line feed."
        mono
        {...bind(props, 'signed')}
      />
      <div className="fields">
        <SelectField label="Timestamp" path="verify.timestamp" options={TIME_PLACES} {...bind(props, 'timeIn')} />
        {timeIn !== 'none' && (
          <>
            <TextField
              label={`Timestamp ${timeIn}`}
              path={`verify.timestamp.${timeIn}`}
              placeholder={timeIn === 'item' ? 't=' : 'X-Acme-Time'}
              mono
              {...bind(props, 'time')}
            />
            <SelectField<string> label="Unit" options={UNITS} {...bind(props, 'unit')} />
            <TextField
              label="Tolerance in seconds"
              path="verify.timestamp.tolerance_s"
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

function MethodsField({ value, onChange }: ReturnType<typeof bind<'methods'>>): ReactNode {
  const { group, message } = useFieldProblem({ label: 'Methods' });
  return (
    <div className="field" role="group" aria-label="Methods" {...group}>
      <strong>Methods</strong>
      <div className="row">
        {SENDER_METHODS.map((method) => (
          <label key={method} className="row">
            <input
              type="checkbox"
              checked={value.includes(method)}
              onChange={({ target }) =>
                onChange(SENDER_METHODS.filter((each) => (each === method ? target.checked : value.includes(each))))
              }
            />
            {method}
          </label>
        ))}
      </div>
      {message}
    </div>
  );
}

export function SenderFields(props: FieldsProps): ReactNode {
  const { kind } = props.draft;
  return (
    <>
      <SelectField label="Verified by" options={KINDS} {...bind(props, 'kind')} />
      {kind === 'query' && (
        <TextField label="Parameter" path="verify.query" placeholder="token" mono {...bind(props, 'query')} />
      )}
      {(kind === 'hmac' || kind === 'header') && (
        <div className="fields">
          <TextField
            label="Header"
            path="verify.header"
            placeholder={kind === 'hmac' ? 'X-Acme-Signature' : 'X-Api-Key'}
            mono
            {...bind(props, 'header')}
          />
          <TextField
            label="Prefix"
            path="verify.prefix"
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
          path="id"
          hint="A header, or a pointer such as /id. Without one, every delivery is an event."
          mono
          {...bind(props, 'id')}
        />
        <TextField
          label="Event type"
          path="type"
          hint="A header, or a pointer such as /event."
          mono
          {...bind(props, 'type')}
        />
      </div>
      <MethodsField {...bind(props, 'methods')} />
    </>
  );
}
