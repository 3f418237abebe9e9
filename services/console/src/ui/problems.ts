/** The validator library's stock phrases, and what a person would say instead. */
const PLAINER: [stock: RegExp, plain: string][] = [
  [/must be longer than or equal to 1 characters$/, 'must not be empty'],
  [/must be longer than or equal to 1 and shorter than or equal to/, 'must have 1 to'],
  [/must be shorter than or equal to (\d+) characters/, 'may have $1 characters at most'],
  [/must contain no more than (\d+) elements/, 'may have $1 items at most'],
  [/must contain at least 1 elements/, 'must not be empty'],
  [/must not be less than/, 'must be at least'],
  [/must not be greater than/, 'must be at most'],
  [/must be an integer number/, 'must be a whole number'],
  [/must be a string$/, 'must be text'],
  [/must be an object$/, 'must be a JSON object'],
  [/must be one of the following values:/, 'must be one of'],
  [/property (\S+) should not exist/, '“$1” is not a known setting'],
];

/** The server's and the rules' messages are phrases. One that starts with a field's name keeps its case. */
export function sentence(phrase: string): string {
  const plain = PLAINER.reduce((text, [stock, words]) => text.replace(stock, words), phrase);
  const text = /^[a-z]+[_.]/.test(plain) ? plain : plain.charAt(0).toUpperCase() + plain.slice(1);
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

export function sentenceOf(error: unknown): string {
  return sentence((error as Error).message);
}

export interface NamedField {
  label: string;
  /** Where the API's document has its value, such as `target.url`. By default, the label in snake_case. */
  path?: string;
}

export function pathOf({ label, path }: NamedField): string {
  return path ?? label.toLowerCase().replace(/\W+/g, '_');
}

/** The API's messages start with a path: `name must…`, `trigger: each value in event_types must…`, `target.url: it…`. */
const API_MESSAGE = /^(?:(?<parent>[a-z][\w.]*): )?(?<phrase>(?<each>each (?:value in|of) )?(?<name>\S+)(?<rest>.*))$/s;

/** What follows a label that is the subject of a message. */
const VERB = /^ (?:must|may|needs|is|has|cannot)\b/;

/** Replaces the API's names of other fields, such as `secret_url`. A plain word such as `url` is left alone. */
function withLabels(text: string, fields: NamedField[]): string {
  return text.replace(/(?<![\w/."])[a-z]+(?:[_.][a-z]+)+\b/g, (name) => {
    const field = fields.find((each) => `.${pathOf(each)}`.endsWith(`.${name}`));
    return field ? `“${field.label}”` : name;
  });
}

/** Finds the field that a message is about, and words the message as the form would. Undefined if it names none. */
export function placeProblem<Field extends NamedField>(
  message: string,
  fields: Field[],
): { field: Field; text: string } | undefined {
  const labelled = fields.find(({ label }) => message.startsWith(label) && VERB.test(message.slice(label.length)));
  if (labelled) return { field: labelled, text: sentence(message) };

  const { parent, phrase = '', each, name, rest = '' } = API_MESSAGE.exec(message)?.groups ?? {};
  const path = parent ? `${parent}.${name}` : name;
  const [field] = fields
    .filter((candidate) => `${path}.`.startsWith(`${pathOf(candidate)}.`))
    .sort((a, b) => pathOf(b).length - pathOf(a).length);
  if (!field) return undefined;
  if (pathOf(field) !== path) return { field, text: sentence(withLabels(phrase, fields)) };
  return { field, text: sentence(`${each ? 'each item of ' : ''}“${field.label}”${withLabels(rest, fields)}`) };
}
