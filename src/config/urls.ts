import { misconfigured } from './misconfigured.ts'
import { OWN_SECRETS, optionalSecret } from './secrets.ts'

const PLACEHOLDER = /\{\s*(\w+)\s*\}/g
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]']

/** A URL that the Worker calls, with its secrets filled in. */
export function readUrl(env: object, setting: string, written: string): string {
  return checkUrl(setting, fillSecrets(env, setting, written, 'URL'))
}

/** Replaces each `{NAME}` by the secret of that name. */
export function fillSecrets(env: object, setting: string, written: string, place: 'URL' | 'header'): string {
  if (written.includes('${')) throw misconfigured(setting, 'Write a secret as {NAME}, with no dollar sign.')
  return written.replace(PLACEHOLDER, (_, name: string) => {
    if (OWN_SECRETS.some((own) => own === name)) throw misconfigured(setting, `${name} must not be sent in a ${place}.`)
    const secret = optionalSecret(env, name)
    if (!secret) throw misconfigured(setting, `It needs the secret ${name}, which is not set.`)
    return secret
  })
}

/** As `readUrl`, for one that paths are added to. */
export function readBaseUrl(env: object, setting: string, written: string): string {
  return readUrl(env, setting, written).replace(/\/+$/, '')
}

/** A URL that users are shown. */
export function readPublicUrl(setting: string, written: string): string {
  if (written.includes('{')) throw misconfigured(setting, 'Users see this URL, so it cannot hold a {SECRET}.')
  return checkUrl(setting, written)
}

function checkUrl(setting: string, text: string): string {
  if (!/^https?:\/\/[^\s{}]+$/i.test(text) || !URL.canParse(text)) {
    throw misconfigured(setting, 'Expected one URL that starts with https://, with no spaces or stray braces.')
  }
  const { protocol, hostname, username, password } = new URL(text)
  if (protocol === 'http:' && !LOOPBACK_HOSTS.includes(hostname)) {
    throw misconfigured(setting, 'Use https: anyone on the way can read and change plain http.')
  }
  if (username || password) {
    throw misconfigured(setting, 'A user and password in a URL are not sent. Put the key in its path or query.')
  }
  return text
}
