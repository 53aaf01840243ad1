import { createHash } from 'node:crypto';

// Secrets are made at run time, so that no scanner has cause to flag this repository.

const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const DIGITS = '0123456789';
const ALNUM = UPPER + UPPER.toLowerCase() + DIGITS;
const URL_SAFE = `${ALNUM}_-`;
const BASE64 = `${ALNUM}+/`;

export function seededBytes(seed, length) {
  return createHash('shake256', { outputLength: length }).update(String(seed)).digest();
}

export function drawing(seed) {
  let draws = 0;
  return (alphabet, length) =>
    [...seededBytes(`${seed}/${draws++}`, length)].map((byte) => alphabet[byte % alphabet.length]).join('');
}

export function keyBlock(seed, label = 'RSA PRIVATE KEY', width = 64) {
  const body = seededBytes(seed, 400)
    .toString('base64')
    .match(new RegExp(`.{1,${width}}`, 'g'));
  return { begin: `-----BEGIN ${label}-----`, body, end: `-----END ${label}-----` };
}

/** Every kind of secret: `text` holds `secret`, and nothing else in it should change. */
export function secretCases(seed) {
  const draw = drawing(seed);
  const bare = (kind, secret) => ({ kind, secret, text: secret });
  const within = (kind, secret, ...forms) =>
    forms.map((form) => ({ kind, secret, text: form.replace('§', () => secret) }));
  const block = (label) => Object.values(keyBlock(seed, label)).flat().join('\n');
  const jsonPart = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const password = `p4s${draw(ALNUM, 13)}`;

  return [
    bare('aws-key-id', `AKIA${draw(UPPER + '234567', 16)}`),
    bare('aws-key-id', `ASIA${draw(UPPER + '234567', 16)}`),
    ...within(
      'aws-secret-key',
      draw(BASE64, 40),
      'AWS_SECRET_ACCESS_KEY=§',
      'aws_secret_access_key = §',
      'aws configure set aws_secret_access_key §',
      '{"SecretAccessKey": "§"}',
      "{ secretAccessKey: '§' }",
      '<SecretAccessKey>§</SecretAccessKey>',
      'AWS Secret Access Key [None]: §',
    ),
    ...within(
      'aws-session-token',
      `${draw(BASE64, 354)}==`,
      'export AWS_SESSION_TOKEN="§"',
      'aws_session_token=§',
      '{"SessionToken":"§"}',
      'X-Amz-Security-Token: §',
    ),
    bare('google-key', `AIza${draw(URL_SAFE, 35)}`),
    bare('google-key', `GOCSPX-${draw(URL_SAFE, 28)}`),
    bare('google-token', `ya29.${draw(URL_SAFE, 120)}`),
    bare('azure-key', `x${draw(ALNUM, 2)}8Q~${draw(URL_SAFE, 34)}`),
    ...within('azure-key', `${draw(BASE64, 86)}==`, 'AccountName=shop;AccountKey=§;EndpointSuffix=example'),
    ...within('azure-key', `${draw(ALNUM, 43)}%3D`, 'https://shop.example/a?sp=r&sig=§&se=2026'),
    bare('anthropic-key', `sk-ant-api03-${draw(URL_SAFE, 95)}`),
    bare('openai-key', `sk-proj-${draw(URL_SAFE, 156)}`),
    bare('openai-key', `sk-${draw(ALNUM, 48)}`),
    bare('hugging-face-token', `hf_${draw(ALNUM, 34)}`),
    ...['gsk_', 'xai-', 'pplx-', 'nvapi-', 'sk-or-v1-'].map((prefix) =>
      bare('model-key', prefix + draw(ALNUM, 64)),
    ),
    ...[...'pousr'].map((letter) => bare('github-token', `gh${letter}_${draw(ALNUM, 36)}`)),
    bare('github-token', `github_pat_${draw(ALNUM, 22)}_${draw(ALNUM, 59)}`),
    bare('gitlab-token', `glpat-${draw(URL_SAFE, 20)}`),
    bare('slack-token', `xoxb-${draw(DIGITS, 12)}-${draw(DIGITS, 13)}-${draw(ALNUM, 24)}`),
    ...within(
      'slack-webhook',
      `hooks.slack.com/services/T${draw(UPPER, 8)}/B${draw(UPPER, 10)}/${draw(ALNUM, 24)}`,
      'https://§',
    ),
    ...['sk_live_', 'rk_test_', 'whsec_'].map((prefix) => bare('stripe-key', prefix + draw(ALNUM, 32))),
    bare('npm-token', `npm_${draw(ALNUM, 36)}`),
    ...within('npm-token', draw(ALNUM, 36), '//registry.example/:_authToken=§'),
    bare('pypi-token', `pypi-Ag${draw(URL_SAFE, 150)}`),
    bare('weir-token', `weir_${draw(`${DIGITS}abcdef`, 64)}`),
    ...['PRIVATE KEY', 'EC PRIVATE KEY', 'OPENSSH PRIVATE KEY', 'PGP PRIVATE KEY BLOCK'].map((label) =>
      bare('private-key', block(label)),
    ),
    bare('jwt', `${jsonPart({ alg: 'HS256' })}.${jsonPart({ sub: draw(ALNUM, 9) })}.${draw(URL_SAFE, 43)}`),
    ...within(
      'url-password',
      password,
      'postgres://ada:§@db.example:5432/shop',
      'redis://:§@cache.example',
      'smtp://ada@example.com:§@mail.example',
    ),
    ...within('url-password', `${password}@é!`, 'https://ada:§@example.com/a@b'),
    ...within('url-password', `${password}/#x`, 'mysql://ada:§@example.com/shop'),
    ...within(
      'authorization',
      `7a${draw(ALNUM, 30)}`,
      'curl -H "Authorization: Bearer §" example.com',
      "curl -H 'authorization: token §'",
      'Authorization: Basic §\r\nHost: example.com',
      'Authorization: §',
      '{"Authorization": "Bearer §", "Accept": "*/*"}',
      '{"name":"Authorization","value":"Bearer §"}',
      "headers['Authorization'] = 'Bearer §'",
      'request.setHeader("Authorization", "Bearer §")',
      'x-api-key: §',
    ),
    ...within('authorization', `username=ada, response=${password}`, 'Authorization: Digest §\nHost: a'),
    ...within(
      'env-secret',
      password,
      'DB_PASSWORD=§',
      'export CLIENT_SECRET="§"',
      "API_KEY='§' npm start",
      '    12→SECRET_KEY_BASE=§',
      '    12\tSERVICE_TOKEN=§',
      '+PGPASSWORD=§',
      '-SMTP_PASS=§',
      'PAYMENTS_KEY=§',
      'export APP_TOKEN=§; make',
      'API_KEY = "§"',
      '\u001b[01;31m\u001b[KAPI_KEY\u001b[m\u001b[K=§',
    ),
    ...within('env-secret', `${password} à #1`, 'PASSWORD="§"', "PASSWORD='§'"),
    ...within('env-secret', `${password}\\"x`, 'PASSWORD="§"', "PASSWORD='§'"),
  ];
}

/** `text` as a string in JSON, which is a string in JSON, and so on. */
export function nest(text, depth, escapeSlashes = false) {
  const json = JSON.stringify({ before: 'é', text, after: [1, 'x'] });
  const escaped = escapeSlashes ? json.replaceAll('/', '\\/') : json;
  return depth > 1 ? nest(escaped, depth - 1, escapeSlashes) : escaped;
}

export function unnest(json, depth) {
  return depth === 0 ? json : unnest(JSON.parse(json).text, depth - 1);
}
