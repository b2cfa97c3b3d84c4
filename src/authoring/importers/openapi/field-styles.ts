import type { PlainObject } from '../../../base/exact-json.ts';
import type { Style, Styles } from '../../../workflow/connections/http/parameter-styles.ts';
import { holdsFiles, partType } from './files.ts';
import { type FlatSchemas, typesOf } from './flat-schemas.ts';
import { listOf, mapOf, objectOf, textOf } from './loose.ts';
import { briefly, isJsonType, writtenStyle } from './parameter-settings.ts';

/** How each field of a form or a multipart body is written, where that is not the step's own way. */
export function fieldStyles(
  key: 'form' | 'multipart',
  variants: PlainObject[],
  encodings: PlainObject,
  flat: FlatSchemas,
): Styles | undefined {
  const fields = variants.flatMap(({ properties }) => Object.entries(objectOf(properties)));
  const files = new Map(key === 'multipart' ? fields.filter(([, field]) => holdsFiles(field, flat)) : []);
  return mapOf(
    fields.map(([name, field]) => {
      const encoding = objectOf(Object.hasOwn(encodings, name) ? encodings[name] : undefined);
      const stated =
        textOf(encoding.contentType) || (key === 'multipart' ? partType(files.get(name) ?? field, flat) : '');
      // Of a list or a range of types, only the caller knows which applies.
      const contentType = /^[\w.+-]+\/[\w.+-]+(;[ -+\--~]*)?$/.exec(stated)?.[0];
      if (files.has(name)) return [name, briefly({ style: 'file', contentType })];
      const own = flat.of(field);
      const types = [own, ...listOf(own.oneOf)].flatMap((choice) => typesOf(flat.of(choice)));
      return [name, briefly(fieldStyle(key, types, encoding, contentType))];
    }),
  );
}

function fieldStyle(
  key: 'form' | 'multipart',
  types: string[],
  encoding: PlainObject,
  contentType: string | undefined,
): Style {
  if ([encoding.style, encoding.explode, encoding.allowReserved].some((setting) => setting !== undefined)) {
    return writtenStyle(encoding, 'form', types);
  }
  if (contentType && isJsonType(contentType) && !types.includes('string')) {
    return { style: 'json', contentType: contentType === 'application/json' ? undefined : contentType };
  }
  if (key === 'multipart') return { contentType };
  // With no encoding stated, an object in a form is JSON text.
  return types.length === 0 || types.includes('object') ? { contentType: 'application/json' } : {};
}
