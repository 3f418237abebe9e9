import { type ComponentProps, type ReactNode, useId } from 'react';
import { useFieldProblem } from './field-problems.js';
import type { NamedField } from './problems.js';

interface Labelled extends NamedField {
  hint?: ReactNode;
}

interface Value<Text extends string = string> {
  value: Text;
  onChange: (value: Text) => void;
}

type ControlProps = { id: string; 'aria-describedby': string; 'aria-invalid': boolean };

function Field({ hint, children, ...named }: Labelled & { children: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  const { group, messageId, message } = useFieldProblem(named);
  return (
    <div className="field" {...group}>
      <label htmlFor={id}>{named.label}</label>
      {children({ id, 'aria-describedby': `${messageId} ${id}-hint`, 'aria-invalid': Boolean(message) })}
      {message}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type TextProps<Tag extends 'input' | 'textarea'> = Value & { mono?: boolean } & Omit<ComponentProps<Tag>, keyof Value>;

export function TextInput({ onChange, mono, ...rest }: TextProps<'input'>): ReactNode {
  const className = mono ? 'mono' : undefined;
  return (
    <input
      autoComplete="off"
      spellCheck={false}
      className={className}
      {...rest}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

export function TextField({ label, path, hint, ...rest }: Labelled & TextProps<'input'>): ReactNode {
  return (
    <Field label={label} path={path} hint={hint}>
      {(props) => <TextInput {...props} {...rest} />}
    </Field>
  );
}

export function AreaField({ label, path, hint, onChange, mono, ...rest }: Labelled & TextProps<'textarea'>): ReactNode {
  return (
    <Field label={label} path={path} hint={hint}>
      {(props) => (
        <textarea
          className={mono ? 'mono' : undefined}
          spellCheck={!mono}
          {...props}
          {...rest}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

type Options<Text extends string> = Value<Text> & { options: readonly (readonly [value: Text, title: string])[] };

export function Select<Text extends string>({
  options,
  onChange,
  ...rest
}: Options<Text> & Omit<ComponentProps<'select'>, keyof Value>): ReactNode {
  const known = options.some(([value]) => value === rest.value);
  return (
    <select {...rest} onChange={({ target }) => onChange(target.value as Text)}>
      {!known && <option>{rest.value}</option>}
      {options.map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function SelectField<Text extends string>({ label, path, hint, ...rest }: Labelled & Options<Text>): ReactNode {
  return (
    <Field label={label} path={path} hint={hint}>
      {(props) => <Select {...props} {...rest} />}
    </Field>
  );
}

/** A few choices, side by side. They are radio buttons, so the arrow keys move between them. */
export function Choices<Text extends string>({ label, value, onChange, options }: Labelled & Options<Text>): ReactNode {
  const name = useId();
  return (
    <div className="choices" role="radiogroup" aria-label={label}>
      {options.map(([each, title]) => (
        <label key={each}>
          <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
          {title}
        </label>
      ))}
    </div>
  );
}
