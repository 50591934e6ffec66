export { type PaymentLink, parsePaymentLink } from '../../intents/payment-link.ts'
