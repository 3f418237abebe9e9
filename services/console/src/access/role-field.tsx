import type { ReactNode } from 'react';
import { type Role, ROLE_SUMMARIES } from '#libs/model';
import { SelectField } from '../ui/fields.js';

interface RoleFieldProps<Choice extends Role> {
  roles: readonly Choice[];
  value: Choice;
  onChange: (role: Choice) => void;
}

export function RoleField<Choice extends Role>({ roles, value, onChange }: RoleFieldProps<Choice>): ReactNode {
  const options = roles.map((role) => [role, role] as const);
  return <SelectField label="Role" hint={ROLE_SUMMARIES[value]} value={value} onChange={onChange} options={options} />;
}
