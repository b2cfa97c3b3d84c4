// Shared with the browser, so it imports nothing.

/** The icons that the console has, by their names in Lucide. */
export type Icon =
  | 'bell-ring'
  | 'between-horizontal-start'
  | 'book-open'
  | 'bot'
  | 'box'
  | 'calendar'
  | 'cloud'
  | 'code'
  | 'database'
  | 'file-text'
  | 'folder'
  | 'gauge'
  | 'git-fork'
  | 'globe'
  | 'hourglass'
  | 'mail'
  | 'message-circle-question'
  | 'octagon-x'
  | 'repeat'
  | 'scroll-text'
  | 'search'
  | 'sparkles'
  | 'split'
  | 'square-arrow-out-up-right'
  | 'table'
  | 'variable';

export type Color = 'gray' | 'blue' | 'green' | 'amber' | 'red';

export interface Translation {
  label?: string;
  summary?: string;
  /** By a setting's key, at any depth. A kind whose settings are one value has it under its own name. */
  fields?: Record<string, readonly [label: string, hint?: string]>;
}

export interface ConditionalOffer {
  key: string;
  /** Other settings, each with a regular expression that its text must match. */
  when?: Record<string, string>;
  /** Other settings that must be unset. */
  unless?: readonly string[];
}

/** How the console shows a step or connection kind. Without it, the kind is a gray box under its own name. */
export interface Display {
  label?: string;
  icon?: Icon;
  color?: Color;
  /** The settings whose values make the second line of a step's card. By default its connection, or the keys it has. */
  subtitle?: readonly string[];
  /** Labels for settings, by key, where the key itself does not read well. */
  labels?: Record<string, string>;
  /** What an empty field shows, by key. */
  placeholders?: Record<string, string>;
  /** The settings that the form shows even when they are unset. By default a step's first few. */
  offer?: readonly (string | ConditionalOffer)[];
  /** Chinese. What is missing is shown in English. */
  zh?: Translation;
}
