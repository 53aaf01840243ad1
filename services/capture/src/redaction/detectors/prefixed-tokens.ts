import { type Cue, type Detector, spansAt } from '../detector';
import { opensBase64, SLASH, skip, startsWord } from '../escaped-text';

const ALNUM = '[A-Za-z0-9]';
const URL_SAFE = '[A-Za-z0-9_-]';

interface TokenShape {
  kind: string;
  /** The shortest token. */
  head: Cue;
  /** The characters that a longer one goes on with. */
  tail?: string;
}

function prefixed(kind: string, prefix: string, alphabet: string, shortest: number): TokenShape {
  return { kind, head: [prefix, `${alphabet}{${shortest}}`], tail: alphabet };
}

const GITLAB_BODY = String.raw`(?:[\w-]{20,300}\.(?:[0-9a-z]{2}\.)?[0-9a-z]{9}|[\w-]{20})`;
const SLACK_PATH = `(?:services|workflows|triggers)(?:${SLASH}[A-Z0-9]{1,24}){2,3}${SLASH}${ALNUM}{16}`;

/** The first shape that fits gives the kind. */
const SHAPES: TokenShape[] = [
  { kind: 'aws-key-id', head: ['A[KS]I', `A[A-Z0-9]{16}(?!${ALNUM})`] },
  { kind: 'google-key', head: ['AI', `za${URL_SAFE}{35}(?!${ALNUM})`] },
  prefixed('google-key', 'GOCSPX-', URL_SAFE, 24),
  prefixed('google-token', String.raw`ya29\.`, '[A-Za-z0-9_.-]', 30),
  { kind: 'azure-key', head: [String.raw`[\w~.]{3}\dQ~`, String.raw`[\w~.-]{31,34}`] },
  prefixed('anthropic-key', 'sk-ant-', URL_SAFE, 24),
  prefixed('openai-key', 'sk-(?:proj|svcacct|admin|None)-', URL_SAFE, 24),
  prefixed('openai-key', 'sk-', ALNUM, 32),
  prefixed('hugging-face-token', 'hf_', ALNUM, 30),
  prefixed('model-key', 'sk-or-v1-', ALNUM, 32),
  prefixed('model-key', '(?:gsk|r8)_', ALNUM, 36),
  prefixed('model-key', '(?:xai|pplx)-', ALNUM, 40),
  prefixed('model-key', 'nvapi-', URL_SAFE, 48),
  prefixed('github-token', 'gh[pousr]_', ALNUM, 30),
  prefixed('github-token', 'github_pat_', '[A-Za-z0-9_]', 40),
  {
    kind: 'gitlab-token',
    head: ['gl(?:pat|rt|dt|ptt|cbt|oas|soat|ft|imt|agent)-', GITLAB_BODY],
    tail: URL_SAFE,
  },
  { kind: 'slack-token', head: ['xox[abceprs]-', `[0-9]${URL_SAFE}{15}`], tail: URL_SAFE },
  prefixed('slack-token', 'xapp-[0-9]-', URL_SAFE, 20),
  { kind: 'slack-webhook', head: [String.raw`hooks\.slack\.`, `com${SLASH}${SLACK_PATH}`], tail: ALNUM },
  prefixed('stripe-key', '[sr]k_(?:live|test|prod)_', ALNUM, 16),
  prefixed('stripe-key', 'whsec_', ALNUM, 24),
  prefixed('npm-token', 'npm_', ALNUM, 36),
  { kind: 'pypi-token', head: ['pypi-', `Ag${URL_SAFE}{50}`], tail: URL_SAFE },
  prefixed('weir-token', 'weir_', '[0-9a-f]', 64),
];

const HEADS = new RegExp(SHAPES.map(({ head }) => `(${head.join('')})`).join('|'), 'g');
const TAILS = SHAPES.map(({ tail }) => tail && new RegExp(`${tail}*`, 'y'));

/** Tokens that their issuer's prefix gives away. */
export const prefixedTokens: Detector = {
  cues: SHAPES.map(({ head }) => head),
  find(text) {
    let previousEnd = -1;
    return spansAt(text, HEADS, (match, end) => {
      if (match.index !== previousEnd && !startsWord(text, match.index)) return undefined;
      const index = match.indexOf(match[0], 1) - 1;
      const [shape, tail] = [SHAPES[index], TAILS[index]];
      const tokenEnd = tail ? skip(text, end, tail) : end;
      if (opensBase64(text, match.index, tokenEnd)) return undefined;
      previousEnd = tokenEnd;
      return shape && { start: match.index, end: tokenEnd, kind: shape.kind };
    });
  },
};
