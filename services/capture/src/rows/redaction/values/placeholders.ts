import { looksRandom } from './randomness';

const TEMPLATE =
  /\$\{[\w!#][^}]*(?:\}|$)|^\$\{|\$\([a-z]{2,}[ )]|^\$\(\w|\{\{[ .\w-]|^<%|^<\?|[#%]\{[\w.[\]:'"]+\}|%\(\w+\)s/;
const WHOLE_REFERENCE =
  /^(?:\$\{?|\$\d|%[sdvq]|\{\d*\}|\$[A-Z_][A-Z\d]*_\w*|\$[A-Z_]+\d*|%\w+%|<[^<>]*>|<[A-Za-z _-]*|[*•.…é#_?-]+|.{0,12}(?:\*{3}|\.{3}).{0,12})$/;
/** These are references only if they hold a name: a password may start with the same signs. */
const NAMED_REFERENCE =
  /^(?:\$[A-Za-z_][\w.:>/$-]*|[@:?][A-Za-z_][A-Za-z_.]*\d?|\{[\w.[\]'() -]+(?:![rs]|:\w+)?\}|\$[\w:]+\{\w+\}|\[[\w .-]+\]|__\w+__|@[\w.]+@)$/;
const FILLER = /x{5}|X{5}|(?:^|[_-])(?:xxx+|XXX+)$|\*{4}|0{12}|EXAMPLE|\.\.\.$|^(.)\1*$/;
const STAND_IN =
  /(?:^|[^a-z])(?:your|dummy|fake|mock|sample|insert|enter|paste|todo|tbd|fixme|foo|bar|some)(?![a-z])|example|placeholder|redacted|change[_ -]?(?:me|it|this)|replace|[_ -]here$|^your|not[_ -]?(?:a[_ -])?(?:real|set|needed|used)/i;
const LOCATION =
  /^(?:[a-z][\w+.-]{1,20}:\/\/|arn:|projects\/|(?:env|file|vault|ssm|secretsmanager|ref\+\w+):|ENC[[(])/;
const PATH = /^(?:\.{0,2}\/|~\/|[A-Za-z]:[\\/A-Z])|^[\w@.-]+(?:\/[\w@.-]+)+\/?$/;
const FILE_NAME =
  /^[\w./~@-]*\.(?:pem|key|crt|json|ya?ml|txt|p12|pfx|jks|env|[cm]?[jt]sx?|py|html|md|pub|gpg|png|jpe?g|csv|pdf)$/;

/** Whether a token's shape was filled in for a manual: `ghp_xxxx…`, `AKIA…EXAMPLE`. */
export function isFilledIn(value: string): boolean {
  return (
    FILLER.test(value) ||
    (STAND_IN.test(value) && !/\d[A-Za-z]+\d+[A-Za-z]|\d.*[!@#%^*]|[!@#%^*].*\d/.test(value))
  );
}

/** Whether a value only stands for a secret: `$TOKEN`, `{{ token }}`, `<token>`, `****`, `your-key`. */
export function isPlaceholder(value: string): boolean {
  if (value === '' || TEMPLATE.test(value) || WHOLE_REFERENCE.test(value) || isFilledIn(value)) return true;
  if (!NAMED_REFERENCE.test(value) || /(?!32|64|25|56)\d\d|[a-z]\d[a-z]/.test(value)) return false;
  return value.length < 7 || !looksRandom(value);
}

/** Whether a value says where a secret is kept. */
export function isLocation(value: string): boolean {
  if (LOCATION.test(value) || FILE_NAME.test(value) || /^(?:\.{1,2}|~|\/[a-z]{3,})\/./.test(value))
    return true;
  return PATH.test(value) && (!looksRandom(value) || /^(?:[\w@.-]{0,8}\/){3,}[\w.-]{0,8}$/.test(value));
}
