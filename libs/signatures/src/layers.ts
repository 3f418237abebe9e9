import { isJsonObject, type JsonObject, type JsonValue, parseJson, parseJsonText, stringifyJson } from '#libs/model';
import type { Layer } from '#libs/vendors';
import { Fault } from './inspection.js';
import { nameOf, put, textAt } from './places.js';

const XML_ELEMENT = /<([\w-]{1,64})(?: [^<>]*)?>([^<]*)<\/\1>/g;

/** A token's header (0) or claims (1), without any check of its signature. */
export function partOfJwt(token: string, index: 0 | 1): JsonObject | undefined {
  const parsed = parseJson(Buffer.from(token.split('.', 2)[index] ?? '', 'base64url'));
  return parsed.ok && isJsonObject(parsed.value) ? parsed.value : undefined;
}

function decode({ encoding }: Layer, text: string): JsonValue | undefined {
  if (encoding === 'jwt') return partOfJwt(text, 1);
  if (encoding === 'json') {
    const parsed = parseJsonText(text);
    return parsed.ok ? parsed.value : undefined;
  }
  const xml = Buffer.from(text, 'base64').toString();
  const elements = [...xml.matchAll(XML_ELEMENT)].map(([, name, value]) => [name!, value!] as const);
  return { ...Object.fromEntries(elements.reverse()), xml };
}

export function decodeLayers(
  layers: readonly Layer[],
  outer: { body: Buffer; data: JsonValue | undefined },
): JsonValue | undefined | Fault {
  let { data } = outer;
  for (const layer of layers) {
    const text = textAt({ headers: {}, body: outer.body, data }, layer.at);
    data = text === undefined ? undefined : decode(layer, text);
    if (data === undefined)
      return new Fault('body_invalid', `${nameOf(layer.at)} is missing or is not ${layer.encoding}`);
  }
  return data;
}

/** Wraps a sample as the vendor would. A token is left as its claims, for the signer to finish. */
export function encodeLayers(layers: readonly Layer[], event: JsonObject): JsonObject {
  return layers.reduceRight((inner, { at, encoding }) => {
    if (encoding === 'jwt') return inner;
    const outer: JsonObject = {};
    const elements = Object.entries(inner).map(
      ([name, value]) => `<${name}>${typeof value === 'string' ? value : stringifyJson(value)}</${name}>`,
    );
    const xml = Buffer.from(`<notification>${elements.join('')}</notification>`);
    put(outer, at, encoding === 'json' ? stringifyJson(inner) : xml.toString('base64'));
    return outer;
  }, event);
}
