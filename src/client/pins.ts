import { type Catalogue, requireNetwork } from '../../intents/catalogue/index.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { splitLink } from '../../intents/link-parts.ts'
import { byRecipient, type ContactRecipient, needsAnyAddress } from '../../intents/movement.ts'
import type { Terms } from '../../intents/terms.ts'
import type { Change } from '../protocol/changes.ts'
import type { Addresses, ContactPatch } from '../protocol/contacts.ts'
import { Destinations } from './destinations.ts'
import { ProvisoError } from './errors.ts'
import { type Store, Table } from './store.ts'

/** A name and its addresses, as the person gave or checked them on this device. */
export interface Pin {
  readonly id: string
  readonly name: string
  readonly addresses: Addresses
}

/** What the person typed. */
interface TypedContact {
  readonly id: string
  readonly typed: ContactPatch
  readonly isNew: boolean
}

export function isSameName(first: string, second: string): boolean {
  const fold = (name: string): string => name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase()
  return fold(first) === fold(second)
}

/** The contacts that this device will pay. Nothing is pinned on the host's word, not even at first use. */
export class Pins {
  readonly destinations: Destinations
  readonly #catalogue: Catalogue
  readonly #pins: Table<Pin>
  /** By the id of the change that waits for a code. */
  readonly #drafts: Table<TypedContact>

  constructor(store: Store, catalogue: Catalogue) {
    this.destinations = new Destinations(store)
    this.#catalogue = catalogue
    this.#pins = new Table(store, 'contact')
    this.#drafts = new Table(store, 'contact-draft')
  }

  async pin({ id, name, addresses }: Pin): Promise<void> {
    const pin = this.#patched({ id, name, addresses: {} }, { addresses })
    await this.#pins.update(id, () => pin)
  }

  async unpin(id: string): Promise<void> {
    await this.#pins.update(id, () => undefined)
  }

  /** Whether this name and every one of these addresses is pinned. */
  async has({ id, name, addresses }: Pin): Promise<boolean> {
    const pin = await this.#pins.get(id)
    if (!pin || !isSameName(pin.name, name)) return false
    const given = this.#patched({ id, name, addresses: {} }, { addresses }).addresses
    return Object.entries(given).every(([network, address]) => pin.addresses[network as keyof Addresses] === address)
  }

  /** Throws unless the device itself knows where these terms send money. */
  async assertPinned(terms: Terms): Promise<void> {
    const { recipient } = movementOf(terms)
    const knowledge = await this.destinations.knowledgeOf(terms)
    if (knowledge === 'given') return
    if (!knowledge && needsAnyAddress(recipient)) {
      throw new ProvisoError(
        'address_not_shown',
        'This device was not given that address, and has not shown it in full.',
      )
    }
    return byRecipient(recipient, {
      // The recipient is the signer's own address, so it needs no pin.
      sender: async () => {},
      contact: (to) => this.#assertContactPinned(terms.network, to),
      oneTime: async () => {},
    })
  }

  async #assertContactPinned(network: string, to: ContactRecipient): Promise<void> {
    if (await this.has({ id: to.contact, name: to.name, addresses: { [network]: to.address } })) return
    throw new ProvisoError(
      'contact_not_pinned',
      'The recipient is not pinned on this device under that name and address. Check the address, then pin it.',
      { params: { contact: to.contact, network } },
    )
  }

  /** Keeps what the person typed until its change is applied. */
  async draft(change: Change, draft: TypedContact): Promise<void> {
    await this.#drafts.update(change.id, () => draft)
    await this.settle([change])
  }

  async settle(changes: readonly { readonly id: string; readonly status: string }[]): Promise<void> {
    for (const change of changes) {
      const draft = change.status === 'applied' && (await this.#drafts.get(change.id))
      if (!draft) continue
      await this.#pins.update(draft.id, (pin) => this.#applied(draft, pin))
      await this.#drafts.update(change.id, () => undefined)
    }
  }

  #applied({ id, typed, isNew }: TypedContact, pin: Pin | undefined): Pin | undefined {
    const { name } = typed
    if (pin && isNew && !isSameName(pin.name, name ?? '')) {
      throw new ProvisoError('bad_reply', "The host gave a new contact another contact's id.")
    }
    if (pin) return this.#patched(pin, typed)
    // A name that was not typed on this device would come from the host, which is not trusted for pins.
    return name === undefined ? undefined : this.#patched({ id, name, addresses: {} }, typed)
  }

  #patched(pin: Pin, { name = pin.name, addresses: typed = {} }: ContactPatch): Pin {
    const addresses = { ...pin.addresses }
    for (const [id, text] of Object.entries(typed)) {
      const address = splitLink(text ?? '').to.address
      const network = requireNetwork(this.#catalogue, id.trim().toLowerCase())
      if (!address) delete addresses[network.id]
      // Letter case is part of a base58 address, and only a checksum in a hex one.
      else addresses[network.id] = network.family === 'solana' ? address : address.toLowerCase()
    }
    return { id: pin.id, name, addresses }
  }
}
