import { X } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { ApiClient } from '#libs/client';
import { type Action, useAction } from '../session/hooks.js';
import { Form, Submit } from './form.js';

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** The browser's own modal dialog, which keeps the focus, closes on Escape, and gives the focus back. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  return (
    <dialog ref={ref} aria-label={title} onCancel={onClose}>
      <div className="stack">
        <h2>{title}</h2>
        {children}
      </div>
      <button type="button" className="icon close" onClick={onClose} aria-label="Close">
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
  children,
}: {
  label: ReactNode;
  className?: string;
  children: (close: () => void) => ReactNode;
}): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={className} onClick={() => setOpen(true)}>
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
