import type { Detector } from '../detector';
import { SLASH, matchAt, opensBase64, skip, startsWord } from '../escaped-text';
import { isFilledIn } from '../values/placeholders';
import { looksRandom } from '../values/randomness';

const ALNUM = '[A-Za-z0-9]';
const HEX = '[0-9a-fA-F]';
const URL_SAFE = '[A-Za-z0-9_-]';
const DOTTED = '[A-Za-z0-9_.=-]';
const BASE64 = '[A-Za-z0-9+/=]';
const ENDS = '(?![A-Za-z0-9])';
const ENDS_BASE64 = '(?![A-Za-z0-9+/_-])';
const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`;

interface Shape {
  /** What follows the prefix in the shortest token. */
  body: string;
  /** The characters that a longer one goes on with. */
  tail?: string;
  /** The part of the token before its literal part. */
  lead?: string;
}

function shape(kind: string, prefixes: string, { body, tail, lead = '' }: Shape): Detector {
  const keywords = prefixes.split(' ');
  const literals = keywords.map((keyword) => keyword.replace(/[.$]/g, '\\$&')).join('|');
  const head = new RegExp(`(?<=(${lead}))(?:${literals})(${body})`, 'y');
  const rest = tail === undefined ? undefined : new RegExp(`${tail}*`, 'y');
  return {
    keywords,
    read(text, at) {
      const match = matchAt(text, at, head);
      if (!match) return undefined;
      const start = at - match[1]!.length;
      if (!startsWord(text, start) || isFilledIn(match[2]!) || isName(match[2]!)) return undefined;
      const headEnd = at + match[0].length;
      const end = rest ? skip(text, headEnd, rest) : headEnd;
      return opensBase64(text, start, end) ? undefined : [{ start, end, kind }];
    },
  };
}

/** A prefix of two letters is too short for a keyword, so the character before it is added. */
function afterSeparator({ keywords, read }: Detector): Detector {
  return {
    keywords: keywords.flatMap((prefix) => [...' ="\'`:/(nt'].map((separator) => separator + prefix)),
    read: (text, at) => read(text, at + 1),
  };
}

/** As in `sk-admin-dashboard-settings-panel`. */
function isName(body: string): boolean {
  return /^(?:[A-Za-z][a-z]+[_.-]?){3}/.test(body.slice(0, 16)) && !/\d/.test(body) && !looksRandom(body);
}

function atLeast(shortest: number, alphabet: string): Shape {
  return { body: `${alphabet}{${shortest}}`, tail: alphabet };
}

function exactly(body: string, lead?: string): Shape {
  return { body: body + ENDS, lead };
}

const GITLAB_PREFIXES = 'pat rt dt ptt cbt oas soat ft ffct imt agent'.replace(/\w+/g, 'gl$&-');
const GITLAB_BODY = String.raw`(?:[\w-]{20,300}\.(?:[0-9a-z]{2}\.)?[0-9a-z]{9}|[\w-]{20})`;
const SLACK_PATH = `${SLASH}(?:services|workflows|triggers)(?:${SLASH}[A-Z0-9]{1,24}){2,3}${SLASH}${ALNUM}{16}`;
/** `PRIVATE KEY` in base64, at each of the three offsets. */
const ENCODED_PRIVATE_KEY = `${ALNUM}{0,16}(?:UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)`;
const TOKEN = 'token';

/** Tokens that their shape gives away. The first shape that fits gives the kind. */
export const tokenShapes: Detector[] = [
  shape('aws-key-id', 'AKIA ASIA ABIA ACCA', exactly('[A-Z0-9]{16}')),
  shape('aws-key-id', 'A3T', exactly('[A-Z0-9][A-Z2-7]{16}')),
  shape('google-key', 'AIza', exactly(`${URL_SAFE}{35}`)),
  shape('google-key', 'GOCSPX-', atLeast(24, URL_SAFE)),
  shape('google-token', 'ya29.', atLeast(30, '[A-Za-z0-9_.-]')),
  shape('google-token', '1//0', atLeast(40, URL_SAFE)),
  shape('azure-key', '7Q~ 8Q~', { lead: String.raw`[\w~.]{3}`, body: String.raw`[\w~.-]{31,34}` }),
  shape('anthropic-key', 'sk-ant-', atLeast(24, URL_SAFE)),
  shape('openai-key', 'sk-proj- sk-svcacct- sk-admin- sk-None-', atLeast(24, URL_SAFE)),
  shape('openai-key', 'sk-', atLeast(32, ALNUM)),
  shape('hugging-face-token', 'hf_ api_org_', atLeast(30, ALNUM)),
  shape('model-key', 'sk-or-v1- csk- tgp_v1_', atLeast(32, ALNUM)),
  shape('model-key', 'gsk_ r8_', atLeast(36, ALNUM)),
  shape('model-key', 'xai- pplx-', atLeast(40, ALNUM)),
  shape('model-key', 'nvapi- pcsk_', atLeast(48, URL_SAFE)),
  shape('model-key', 'lsv2_pt_ lsv2_sk_ sk-lf- tvly-', atLeast(32, URL_SAFE)),
  shape('model-key', 'ABSK', atLeast(109, BASE64)),
  shape('model-key', 'bedrock-api-key-', atLeast(28, BASE64)),
  shape('github-token', 'ghp_ gho_ ghu_ ghs_ ghr_', atLeast(30, ALNUM)),
  shape('github-token', 'github_pat_', atLeast(40, '\\w')),
  shape('gitlab-token', `${GITLAB_PREFIXES} GR1348941`, { body: GITLAB_BODY, tail: URL_SAFE }),
  shape('slack-token', 'xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs-', {
    body: `\\d${URL_SAFE}{15}`,
    tail: URL_SAFE,
  }),
  shape('slack-token', 'xapp-', { body: `\\d-${URL_SAFE}{20}`, tail: URL_SAFE }),
  shape('slack-webhook', 'hooks.slack.com', { body: SLACK_PATH, tail: ALNUM }),
  shape('webhook', 'discord.com discordapp.com', {
    body: `${SLASH}api${SLASH}webhooks${SLASH}\\d{16,20}${SLASH}${URL_SAFE}{40}`,
    tail: URL_SAFE,
  }),
  shape('webhook', 'webhookb2', {
    body: `${SLASH}${UUID}@${UUID}${SLASH}IncomingWebhook${SLASH}${HEX}{32}`,
    tail: '[\\w/-]',
  }),
  shape('stripe-key', 'sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_', atLeast(16, ALNUM)),
  shape('stripe-key', 'whsec_', atLeast(24, ALNUM)),
  shape('npm-token', 'npm_', atLeast(36, ALNUM)),
  shape('pypi-token', 'pypi-Ag', atLeast(50, URL_SAFE)),
  shape('weir-token', 'weir_', atLeast(64, '[0-9a-f]')),
  shape('private-key', 'AGE-SECRET-KEY-1', atLeast(58, '[A-Z0-9]')),
  shape('private-key', 'LS0tLS1CRUdJTi', { body: ENCODED_PRIVATE_KEY, tail: BASE64 }),
  shape('jwt', 'ZXlKaGJHY2lPaU ZXlKMGVYQWlPaU ZXlKcmFXUWlP', atLeast(40, BASE64)),
  shape('password-hash', '$2a$ $2b$ $2y$', exactly(String.raw`\d\d\$[\w./]{53}`)),
  shape('password-hash', '$apr1$ $1$ $5$ $6$ $y$', {
    body: String.raw`(?:[\w=]{3,14}\$)?[\w./]{4,24}\$[\w./]{22}`,
    tail: '[\\w./]',
  }),

  // Shopify, Databricks, DigitalOcean, Pulumi, RubyGems, Sentry, Sonar, Shippo, Supabase, Buildkite, Brevo, Mailgun
  shape(TOKEN, 'shpat_ shpca_ shppa_ shpss_', atLeast(32, ALNUM)),
  shape(TOKEN, 'dapi', exactly(`${HEX}{32}(?:-\\d)?`)),
  shape(TOKEN, 'dop_v1_ doo_v1_ dor_v1_ pul- rubygems_ sntryu_ squ_ sqp_ sqa_ sbp_ bkua_', atLeast(40, HEX)),
  shape(TOKEN, 'shippo_live_ shippo_test_ s-s4t2ud- s-s4t2af-', atLeast(40, HEX)),
  shape(TOKEN, 'xkeysib- xsmtpsib-', atLeast(64, URL_SAFE)),
  shape(TOKEN, 'key-', { lead: '(?<![_-])', body: `[0-9a-f]{32}${ENDS_BASE64}` }),
  // Linear, Notion, Prefect, ReadMe, Clojars, Vercel, Netlify, Adobe, Infracost, SettleMint, New Relic
  shape(TOKEN, 'lin_api_ ntn_ pnu_ rdme_ CLOJARS_ nfp_ p8e- ico-', atLeast(32, ALNUM)),
  shape(TOKEN, 'secret_', exactly(`${ALNUM}{43}`)),
  shape(TOKEN, 'vcp_ vci_ vca_ vcr_ vck_', atLeast(20, ALNUM)),
  shape(TOKEN, 'sm_aat_ sm_pat_ sm_sat_ NRAK- NRJS- NRII-', atLeast(16, URL_SAFE)),
  // Docker, Figma, Grafana, Postman, Fly.io, Heroku, Frame.io, Duffel, Scalingo, Square, Sourcegraph, Tailscale, OpenShift
  shape(TOKEN, 'dckr_pat_ dckr_oat_ sq0atp- sq0csp- sb_secret_', atLeast(22, URL_SAFE)),
  shape(
    TOKEN,
    'figd_ glsa_ PMAK- fo1_ HRKU- fio-u- duffel_test_ duffel_live_ tk-us- sgp_ dnkey- CCIPAT_',
    atLeast(36, URL_SAFE),
  ),
  shape(TOKEN, 'tskey-auth- tskey-api- tskey-client- sha256~', atLeast(30, URL_SAFE)),
  shape(TOKEN, 'glc_ eyJrIjoi', atLeast(32, BASE64)),
  shape(TOKEN, 'fm1a_ fm1r_ fm2_ ops_ey sntrys_ey', atLeast(80, '[\\w+/=-]')),
  // Vault, Doppler, PlanetScale, Typeform, Atlassian, Dropbox, SendGrid, Dynatrace, Harness, Airtable, Terraform
  shape(TOKEN, 'hvs. hvb. hvr.', atLeast(24, URL_SAFE)),
  shape(TOKEN, 'dp.pt. dp.st. dp.sa. dp.ct. pscale_tkn_ pscale_oauth_ pscale_pw_ tfp_', atLeast(32, DOTTED)),
  shape(TOKEN, 'ATATT3 ATCTT3', atLeast(60, DOTTED)),
  shape(TOKEN, 'sl.', { body: `(?:u\\.)?${URL_SAFE}{130}`, tail: URL_SAFE }),
  shape(TOKEN, 'SG.', { body: `${URL_SAFE}{16,32}\\.${URL_SAFE}{32}`, tail: URL_SAFE }),
  shape(TOKEN, 'dt0c01.', exactly(`${ALNUM}{24}\\.${ALNUM}{64}`)),
  shape(TOKEN, 'pat. sat.', exactly(`${URL_SAFE}{22}\\.${ALNUM}{24}\\.${ALNUM}{20}`)),
  shape(TOKEN, 'pat', exactly(`${ALNUM}{14}\\.${HEX}{64}`)),
  shape(TOKEN, '.atlasv1.', { lead: `${ALNUM}{14}`, ...atLeast(60, DOTTED) }),
  // Alibaba, Artifactory, EasyPost, Facebook, Square, ClickHouse, Octopus, 1Password, Flutterwave, Cloudflare
  shape(TOKEN, 'LTAI', exactly(`${ALNUM}{20}`)),
  shape(TOKEN, 'AKCp', exactly(`${ALNUM}{69}`)),
  shape(TOKEN, 'cmVmdGtu', atLeast(56, ALNUM)),
  shape(TOKEN, 'EZAK EZTK', exactly(`${ALNUM}{54}`)),
  shape(TOKEN, 'EAAM EAAC EAAB EAAG', { body: `(?!${ALNUM}{0,96}AAA)${ALNUM}{100,400}${ENDS_BASE64}` }),
  shape(TOKEN, 'EAAA', {
    body: `(?!${URL_SAFE}{0,57}AAA)${URL_SAFE}{60}${ENDS_BASE64}(?!\\\\+n${BASE64}{32})`,
  }),
  shape(TOKEN, '4b1d', exactly(`(?!${HEX}{38})${ALNUM}{38}`)),
  shape(TOKEN, 'API-', exactly('[A-Z0-9]{26,32}')),
  shape(TOKEN, 'A3-', exactly('[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}')),
  shape(TOKEN, 'FLWSECK_TEST- FLWSECK-', atLeast(12, URL_SAFE)),
  shape(TOKEN, 'v1.0-', exactly(`${HEX}{24}-${HEX}{146}`)),
  // Plaid, HubSpot, Mailchimp, MaxMind, Authress, Telegram, Discord, Twilio
  shape(TOKEN, 'access-sandbox- access-development- access-production- pat-na1- pat-eu1-', exactly(UUID)),
  shape(TOKEN, '-us', exactly('\\d{1,2}(?![_-])', '[0-9a-f]{32}')),
  shape(TOKEN, '_mmk', exactly('', `${ALNUM}{6}_${ALNUM}{29}`)),
  shape(TOKEN, '.acc_ .acc-', {
    lead: `(?:sc|ext|scauth|authress)_${ALNUM}{5,30}\\.${ALNUM}{4,6}`,
    body: `[a-z0-9-]{10,32}\\.[\\w+/=-]{30}`,
    tail: '[\\w+/=-]',
  }),
  shape(TOKEN, ':AA', exactly(`${URL_SAFE}{32,34}`, '(?:bot)?\\d{8,12}')),
  shape(TOKEN, 'MTA MTE MTI MTM MTQ MTU', {
    body: `${ALNUM}{21,25}\\.${URL_SAFE}{6}\\.${URL_SAFE}{27}`,
    tail: URL_SAFE,
  }),
  afterSeparator(shape(TOKEN, 'SK', exactly(`${HEX}{32}`))),
];
