import { IsString, Length } from 'class-validator';
import { all, IsLabel } from './fields.js';

export const MAX_TRANSFORM_LENGTH = 100_000;

export function IsTransform(): PropertyDecorator {
  const message = `$property must be JavaScript of 1 to ${MAX_TRANSFORM_LENGTH} characters`;
  return all(IsString({ message }), Length(1, MAX_TRANSFORM_LENGTH, { message }));
}

export class TransformTrial {
  @IsTransform()
  transform!: string;

  /** A stored event. */
  @IsLabel()
  evidence_id!: string;
}

export function transformProblem(routine: {
  transform?: string | null;
  target?: { type: string };
}): string | undefined {
  return routine.transform && routine.target?.type === 'stream'
    ? 'transform: the stream carries events as they arrived; choose an http or a pull target'
    : undefined;
}
