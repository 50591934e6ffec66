const FORBIDDEN = 403
/** The objects that relay hold nothing. There are several, so that none is hot. */
const RELAY_COUNT = 16
/** Eastern North America. */
const SERVED_REGION = 'enam'

/**
 * A Worker runs wherever its request arrived, and Anthropic refuses calls from regions that it does not serve, even
 * for users who were only routed through one. A refused call is made again from an object in a region that is served,
 * but only for a user whose own country the operator has listed as served. Anyone else's refusal is meant, and stands.
 */
export function modelFetch(
  accounts: DurableObjectNamespace,
  request: Request,
  servedCountries: readonly string[],
): typeof fetch {
  if (!servedCountries.includes(String(request.cf?.country))) return (url, init) => fetch(url, init)
  return async (url, init) => {
    const direct = await fetch(url, init)
    if (direct.status !== FORBIDDEN) return direct
    await direct.body?.cancel()
    const name = `model relay ${Math.floor(Math.random() * RELAY_COUNT)}`
    return accounts.getByName(name, { locationHint: SERVED_REGION }).fetch(url, init)
  }
}
