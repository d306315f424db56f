/** Patterns by language, which site/assets.py writes ahead of the scripts from ir/tokens.py and ir/noise.py. */
declare const SYNTAX: {
  rules: Record<string, [pattern: string, className: string][] | undefined>;
  noise: Record<string, string | undefined>;
  numbering: Record<string, [pattern: string, replacement: string][] | undefined>;
};
