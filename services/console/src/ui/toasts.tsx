import { CircleAlert, CircleCheck } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { ActionClient } from '../session/client.js';
import { useAction } from '../session/hooks.js';
import { DOUBLE_PRESS_MS, ignoreSecondClick } from './double-press.js';
import { sentenceOf } from './problems.js';

const SHOWN_MS = 5000;

interface Toast {
  text: string;
  failed: boolean;
}

let show: (toast: Toast) => void = () => undefined;

export function toast(text: string, failed = false): void {
  show({ text, failed });
}

export function Toasts(): ReactNode {
  const [shown, setShown] = useState<Toast>();
  useEffect(() => {
    show = setShown;
    const timer = shown && setTimeout(() => setShown(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div className="toasts" role="status">
      {shown && (
        <div className={shown.failed ? 'bad' : 'good'}>
          {shown.failed ? <CircleAlert /> : <CircleCheck />}
          {shown.text}
        </div>
      )}
    </div>
  );
}

interface ActionButtonProps {
  /** Gives the words that say what it did. */
  act: (client: ActionClient) => Promise<string>;
  className?: string;
  disabled?: boolean;
  /** The answer has a secret that is shown once, so the page cannot be left until it comes. */
  revealsSecret?: boolean;
  children: ReactNode;
}

/** A button that acts at once, and says how it went. A double press acts once, however quickly the answer comes. */
export function ActionButton({ act, className, disabled, revealsSecret, children }: ActionButtonProps): ReactNode {
  // Not `mutate`'s own `onError`, which is dropped when the user goes on to another page.
  const report = (error: unknown): never => {
    toast(sentenceOf(error), true);
    throw error;
  };
  const { mutate, isPending } = useAction((client) => act(client).catch(report), toast);
  const [resting, setResting] = useState(false);
  const press = (): void => {
    if (resting) return;
    setResting(true);
    setTimeout(() => setResting(false), DOUBLE_PRESS_MS);
    mutate();
  };
  return (
    <button
      type="button"
      className={className}
      disabled={disabled}
      data-pending={(revealsSecret && isPending) || undefined}
      aria-busy={isPending}
      aria-disabled={isPending || resting}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
      onClickCapture={ignoreSecondClick}
      onClick={press}
    >
      {children}
    </button>
  );
}
