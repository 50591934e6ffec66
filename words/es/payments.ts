import type * as english from '../en/payments.ts'
import type { Translation } from '../sentence.ts'

export const PAYMENTS: Translation<typeof english.PAYMENTS> = {
  offPeg: '{asset} cotiza a {usd}, no a un dólar.',
  contactAwaited: 'Este contacto aún no está en la agenda. Aprueba su alta junto con este pago.',
  likeEarlier: 'Esta dirección se parece a una a la que ya pagaste, pero no es la misma.',
  contractElsewhere:
    'Esta dirección es un contrato en {deployedOn}, como un Safe, pero no hay ninguno en ella en {paidOn}. El dinero enviado allí podría perderse. Pregunta al destinatario qué red usar.',
  unusedAddress:
    'Esta dirección no muestra señales de uso en {network}, y no tiene una suma de control que detecte una errata. Confírmala con el destinatario, o envía primero un importe pequeño.',
  repeat: 'La misma solicitud sigue abierta, o se acaba de pagar.',
  underpriced:
    'Las comisiones de la red superan ya lo que ofrece este pago. Se completará si bajan. Reinténtalo para pagar más, o cancélalo.',
  voidUnderpriced: 'Las comisiones de la red superan ya lo que ofrece la cancelación. Cancela de nuevo para pagar más.',
  behindGap:
    'Espera detrás de una transacción que la red ha descartado. Cancélalo, o saldrá tras tu próximo pago en esta red.',
  behindStuck: 'Espera detrás de un pago anterior que está atascado. Reintenta o cancela ese, y este seguirá.',
  awaitsOpening:
    'El pago de otro usuario está abriendo la cuenta del destinatario. Este lo espera, cuatro minutos como máximo.',
  waitsOutPause: 'Los pagos en esta red están en pausa por ahora. Este espera, y aún puede realizarse.',
  declined: 'Se aceptó, pero la billetera no lo firmó.',
  askedAgain: 'Desde entonces se ha vuelto a pedir el mismo pago. Comprueba que aún se debe.',
  earlierAttemptOpen: 'Un intento anterior de este pago aún podría completarse. Solo uno de los dos puede hacerlo.',
  afterRelease: 'El pago que este corrige ya se había emitido, así que podrían pagarse los dos.',
  noVoid:
    'Está detenido, pero la red no permite anularlo. Si se firmó, aún podría completarse. Cuenta para tus límites hasta que caduque, en un día como mucho.',
  couldStillLand: 'Está detenido, pero aún podría completarse.',
  tooManyVoids: 'Un pago admite como máximo {most} anulaciones. Firma las que ya se ofrecen.',
  cancelAgain: 'Cancélalo de nuevo más tarde.',
  replaced: 'Otro intento de este pago ya se completó. No lo pagues de nuevo.',
  notEnrolled: 'Esto necesita aprobación, y la cuenta aún no tiene llave de acceso ni autenticador.',
  feesRose: 'Las comisiones han subido por encima de lo aprobado. Proponlo de nuevo.',
  noCodeBudgetLowered: 'Se ha reducido el margen que permitía mover esto sin aprobación.',
  timedOut: 'Se agotó su plazo, y ahora necesita aprobación. Reinténtalo para aprobarlo de nuevo.',
  feeRaised: 'La billetera subió la comisión: fírmalo tal como se emitió.',
  overNoCodeBudget: 'Eso es más de lo que se puede mover sin aprobación.',
  wrongStatus: 'Eso no se puede hacer en su estado actual.',
  tooManyOpen: 'Se pueden tener {open} pagos abiertos y {unfinished} aún no definitivos. Termina o cancela algunos.',
  noWallet: 'La cuenta no tiene billetera para {network}. Inicia sesión cuando tenga una.',
  noAddress: '{name} no tiene dirección en {network}.',
  underSmallest: 'Eso es menos que el importe mínimo de {asset}.',
  feeNotCovered: 'El {asset} de la billetera no cubre la comisión.',
  nothingToSpend: 'La billetera no tiene {asset} para gastar en {network}.',
  rowGone: 'El lote ya no tiene esa fila. Propón el lote de nuevo.',
  rowNotApproved: 'Esa fila no está aprobada ahora. Propón el lote de nuevo.',
  sameAssets: 'Un intercambio necesita dos activos distintos.',
  percentOfSold: 'Un porcentaje es de lo que se vende, no de lo que se compra.',
  overHundred: 'Un porcentaje es como máximo 100.',
  overRange: '{network} no puede mover más de {amount}.',
}
