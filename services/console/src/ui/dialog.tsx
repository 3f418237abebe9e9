import { X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { ApiClient } from '#libs/client';
import { type Action, useAction } from '../session/hooks.js';
import { DOUBLE_PRESS_MS, ignoreSecondClick } from './double-press.js';
import { Form, Submit } from './form.js';
import { confirmLeaving } from './unsaved.js';

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/**
 * The browser's own modal dialog, which keeps the focus and gives it back. It cannot be closed while a form in it waits
 * for an answer. Without a field, the focus starts on the button that has `data-harmless`.
 */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  /** Until then, Enter is taken for the second half of the double press that opened the dialog. */
  const readyAtMs = useRef(0);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    readyAtMs.current = performance.now() + DOUBLE_PRESS_MS;
    if (!dialog.querySelector('input, select, textarea')) dialog.querySelector<HTMLElement>('[data-harmless]')?.focus();
    return () => dialog.close();
  }, []);
  const close = (): void => confirmLeaving(onClose, ref.current!);
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, repeat, timeStamp } = event;
    if (key !== 'Enter' && key !== 'Escape') readyAtMs.current = 0;
    else if (repeat || (key === 'Enter' && timeStamp < readyAtMs.current)) event.preventDefault();
  };
  return (
    <dialog
      ref={ref}
      aria-label={title}
      onKeyDown={onKeyDown}
      onInput={() => (readyAtMs.current = 0)}
      onClickCapture={ignoreSecondClick}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        close();
      }}
      // A browser lets a page prevent only one Escape in a row.
      onClose={() => ref.current?.showModal()}
    >
      <div className="stack">
        <h2>{title}</h2>
        {children}
      </div>
      <button type="button" className="icon close" onClick={close} aria-label="Close">
        <X />
      </button>
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  action: Action;
  submit: string;
  danger?: boolean;
  disabled?: boolean;
}

export function FormDialog({ title, onClose, children, submit, ...rest }: FormDialogProps): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form action={rest.action}>
        {children}
        <Submit {...rest} onCancel={onClose}>
          {submit}
        </Submit>
      </Form>
    </Dialog>
  );
}

/** A button, and the dialog that it opens. */
export function Opens({
  label,
  className,
  disabled,
  children,
}: {
  label: ReactNode;
  className?: string;
  disabled?: boolean;
  children: (close: () => void) => ReactNode;
}): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={className} disabled={disabled} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && children(() => setOpen(false))}
    </>
  );
}

interface ConfirmProps {
  label: string;
  question: string;
  act: (client: ApiClient) => Promise<unknown>;
  /** What will happen. */
  children: ReactNode;
}

function ConfirmDialog({ label, question, act, children, onClose }: ConfirmProps & { onClose: () => void }): ReactNode {
  const action = useAction(act, onClose);
  return (
    <FormDialog title={question} submit={label} action={action} onClose={onClose} danger>
      <p>{children}</p>
    </FormDialog>
  );
}

/** A button for what cannot be undone. */
export function Confirm(props: ConfirmProps): ReactNode {
  return <Opens label={props.label}>{(close) => <ConfirmDialog {...props} onClose={close} />}</Opens>;
}
