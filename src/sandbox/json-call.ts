interface JsonCall {
  readonly method: string
  readonly token?: string
  readonly body?: unknown
}

/** Throws, with the reply's text, unless the call succeeds. */
export async function callJson<Reply>(url: string, { method, token, body }: JsonCall): Promise<Reply> {
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  })
  const text = await response.text()
  if (!response.ok) throw new Error(`${method} ${url} answered ${response.status}: ${text}`)
  return JSON.parse(text) as Reply
}
