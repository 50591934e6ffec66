import { likenessMarks } from '../../../intents/address-likeness.ts'
import type { NetworkId } from '../../../intents/catalogue/index.ts'
import { isCloseName, type NameParts, partsOf } from '../../../intents/contact-name.ts'
import { nameKey } from '../../../intents/name-key.ts'
import { plainName } from '../../../intents/plain-name.ts'
import { RecordTable } from './record-table.ts'
import type { Sql } from './sql.ts'

const MAX_CLOSE_NAMES = 8

export interface SavedAddress {
  readonly address: string
  readonly addedAtMs: number
  /** It was typed with a checksum, so it holds no typo. */
  readonly hasChecksum?: true
  /** Set once the chains showed no cause for caution. Payments ask them nothing more about it until then. */
  readonly recheckAtMs?: number
}

export interface ContactRecord {
  readonly id: string
  readonly version: number
  readonly name: string
  readonly addresses: Readonly<Partial<Record<NetworkId, SavedAddress>>>
  readonly createdAtMs: number
}

type Names = { readonly name: string; readonly plain_name: string; readonly name_key: string }
type Searchable = { readonly id: string; readonly key: string; readonly parts: NameParts }

export class ContactStore extends RecordTable<ContactRecord> {
  /** By id, once something has needed them all. An address book is bounded. */
  #names: Map<string, Searchable> | undefined

  constructor(sql: Sql) {
    super(sql, 'contacts', namesOf)
  }

  override save(contact: ContactRecord): void {
    this.#unmark(contact.id)
    super.save(contact)
    this.#names?.set(contact.id, searchable(contact.id, namesOf(contact)))
    for (const [mark, address] of marksOf(contact)) {
      this.sql.exec('INSERT OR IGNORE INTO address_marks VALUES (?, ?, ?)', mark, contact.id, address)
    }
  }

  /** Does nothing if the address has been replaced meanwhile. It is no edit, so the version stays. */
  setRecheck(id: string, network: NetworkId, address: string, recheckAtMs: number): void {
    const contact = this.get(id)
    const saved = contact?.addresses[network]
    if (!contact || saved?.address !== address) return
    this.replace(contact, { ...contact, addresses: { ...contact.addresses, [network]: { ...saved, recheckAtMs } } })
  }

  delete(id: string): void {
    this.#unmark(id)
    this.sql.exec('DELETE FROM contacts WHERE id = ?', id)
    this.#names?.delete(id)
  }

  count(): number {
    return this.#namesById().size
  }

  /** The contact of that name, whatever its case, accents or spacing. */
  named(name: string): ContactRecord | undefined {
    return this.where('plain_name = ?', plainName(name))[0]
  }

  /** Contacts whose names could be mistaken for this one on a screen. */
  lookingLike(name: string): ContactRecord[] {
    return this.where('plain_name = ? OR name_key = ?', plainName(name), nameKey(name))
  }

  /** Contacts that a name might have meant. It tries every name, so it is for when `named` finds none. */
  closeTo(typed: string): ContactRecord[] {
    const [wantedKey, wanted] = [nameKey(typed), partsOf(plainName(typed))]
    return [...this.#namesById().values()]
      .filter(({ key, parts }) => key === wantedKey || isCloseName(wanted, parts))
      .slice(0, MAX_CLOSE_NAMES)
      .flatMap(({ id }) => this.get(id) ?? [])
  }

  /** Stored addresses that equal or resemble this one. */
  addressesLike(address: string): { contactId: string; address: string }[] {
    const query = 'SELECT DISTINCT contact_id AS contactId, address FROM address_marks WHERE mark IN (?, ?, ?)'
    return this.sql.exec(query, ...likenessMarks(address))
  }

  /** Hex addresses match in any letter case. */
  withAddress(address: string): ContactRecord[] {
    const comparable = (text: string): string => (/^0x/i.test(text) ? text.toLowerCase() : text)
    return this.addressesLike(address)
      .filter((known) => comparable(known.address) === comparable(address))
      .flatMap(({ contactId }) => this.get(contactId) ?? [])
  }

  dropCache(): void {
    this.#names = undefined
  }

  #namesById(): Map<string, Searchable> {
    const query = 'SELECT id, name, plain_name, name_key FROM contacts ORDER BY seq'
    this.#names ??= new Map(
      this.sql.exec<Names & { id: string }>(query).map(({ id, ...names }) => [id, searchable(id, names)]),
    )
    return this.#names
  }

  #unmark(id: string): void {
    const stored = this.get(id)
    for (const [mark] of stored ? marksOf(stored) : []) {
      this.sql.exec('DELETE FROM address_marks WHERE mark = ? AND contact_id = ?', mark, id)
    }
  }
}

function namesOf({ name }: ContactRecord): Names {
  return { name, plain_name: plainName(name), name_key: nameKey(name) }
}

function searchable(id: string, { plain_name, name_key }: Names): Searchable {
  return { id, key: name_key, parts: partsOf(plain_name) }
}

function marksOf({ addresses }: ContactRecord): [mark: string, address: string][] {
  return Object.values(addresses).flatMap(({ address }) =>
    likenessMarks(address).map((mark): [string, string] => [mark, address]),
  )
}
