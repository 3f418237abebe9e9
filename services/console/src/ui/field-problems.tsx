import { createContext, type ReactNode, use, useId, useLayoutEffect, useState } from 'react';
import { type NamedField, placeProblem } from './problems.js';

type Registered = NamedField & { id: string };

interface FormProblem {
  /** The fields that the form shows now. */
  fields: Set<Registered>;
  /** The form's error, if it is about one of them. */
  placed?: { error: Error; field: Registered; text: string };
}

const FormProblemContext = createContext<FormProblem>({ fields: new Set() });

/** Hands a form's error to the field that it is about. */
export function FieldProblems({ error, children }: { error: Error | null; children: ReactNode }): ReactNode {
  const [fields] = useState(() => new Set<Registered>());
  const [placed, setPlaced] = useState<FormProblem['placed']>();
  useLayoutEffect(() => {
    const found = error && placeProblem(error.message, [...fields]);
    setPlaced(found ? { error, ...found } : undefined);
  }, [error, fields]);
  return <FormProblemContext value={{ fields, placed }}>{children}</FormProblemContext>;
}

export function useIsBesideField(error: Error | null): boolean {
  return use(FormProblemContext).placed?.error === error;
}

/** Puts the cursor in a field, which may be in a closed "More options". */
function reveal(group: HTMLElement): void {
  group.closest('details')?.setAttribute('open', '');
  (group.querySelector<HTMLElement>('input, textarea') ?? group.querySelector('select'))?.focus();
  group.scrollIntoView({ block: 'center' });
}

interface FieldProblem {
  /** For the element around the field's controls. */
  group: { id: string; onInput: () => void };
  /** For a control's `aria-describedby`. */
  messageId: string;
  /** What is wrong with the field, until it is edited. */
  message: ReactNode;
}

export function useFieldProblem({ label, path }: NamedField): FieldProblem {
  const id = useId();
  const { fields, placed } = use(FormProblemContext);
  const own = placed?.field.id === id ? placed : undefined;
  const [edited, setEdited] = useState<typeof own>();
  useLayoutEffect(() => {
    const field = { id, label, path };
    fields.add(field);
    return () => void fields.delete(field);
  }, [fields, id, label, path]);
  useLayoutEffect(() => own && reveal(document.getElementById(id)!), [own, id]);
  const messageId = `${id}-problem`;
  return {
    group: { id, onInput: () => setEdited(own) },
    messageId,
    message: own && own !== edited && (
      <p id={messageId} className="field-problem" role="alert">
        {own.text}
      </p>
    ),
  };
}
