import { useState } from 'react';

/** Stays true once `value` has been. A field that shows because it has a text must not vanish when that is deleted. */
export function useOnceTrue(value: boolean): boolean {
  const [was, setWas] = useState(value);
  if (value && !was) setWas(true);
  return was || value;
}
