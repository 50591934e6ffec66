import type * as english from '../en/payments.ts'
import type { Translation } from '../sentence.ts'

export const PAYMENTS: Translation<typeof english.PAYMENTS> = {
  offPeg: '{asset} está cotado a {usd}, não a um dólar.',
  contactAwaited: 'Este contato ainda não está na agenda. Aprove a inclusão dele junto com este pagamento.',
  likeEarlier: 'Este endereço parece um que você já pagou, mas não é o mesmo.',
  contractElsewhere:
    'Este endereço é um contrato na rede {deployedOn}, como um Safe, mas não há nenhum nele na rede {paidOn}. O dinheiro enviado para lá pode se perder. Pergunte ao destinatário qual rede usar.',
  unusedAddress:
    'Este endereço não mostra sinais de uso na rede {network}, e não tem uma soma de verificação que detecte um erro de digitação. Confirme com o destinatário, ou envie primeiro um valor pequeno.',
  repeat: 'O mesmo pedido ainda está aberto, ou acabou de ser pago.',
  underpriced:
    'As taxas da rede subiram além do que este pagamento oferece. Ele será concluído se elas caírem. Tente de novo para pagar mais, ou cancele.',
  voidUnderpriced: 'As taxas da rede subiram além do que o cancelamento oferece. Cancele de novo para pagar mais.',
  behindGap:
    'Ele espera atrás de uma transação que a rede descartou. Cancele-o, ou ele sairá depois do seu próximo pagamento nesta rede.',
  behindStuck:
    'Ele espera atrás de um pagamento anterior que está travado. Tente de novo ou cancele aquele, e este segue.',
  awaitsOpening:
    'O pagamento de outro usuário está abrindo a conta do destinatário. Este espera por ele, no máximo quatro minutos.',
  waitsOutPause: 'Os pagamentos nesta rede estão pausados por enquanto. Este espera, e ainda pode ser feito.',
  declined: 'Foi aceito, mas a carteira não assinou.',
  askedAgain: 'O mesmo pagamento foi pedido de novo desde então. Confira se ele ainda é devido.',
  earlierAttemptOpen: 'Uma tentativa anterior deste pagamento ainda pode ser concluída. Só uma das duas pode.',
  afterRelease: 'O pagamento que este corrige já tinha sido liberado, então os dois podem ser pagos.',
  noVoid:
    'Está parado, mas a rede não tem como anulá-lo. Se foi assinado, ainda pode ser concluído. Ele conta nos seus limites até expirar, em cerca de um dia no máximo.',
  couldStillLand: 'Está parado, mas ainda pode ser concluído.',
  tooManyVoids: 'Um pagamento admite no máximo {most} anulações. Assine as que já foram oferecidas.',
  cancelAgain: 'Cancele de novo mais tarde.',
  replaced: 'Outra tentativa deste pagamento já foi concluída. Não pague de novo.',
  notEnrolled: 'Isto precisa de aprovação, e a conta ainda não tem chave de acesso nem autenticador.',
  feesRose: 'As taxas subiram além do que foi aprovado. Proponha de novo.',
  noCodeBudgetLowered: 'O valor que permitia movimentar isto sem aprovação foi reduzido.',
  timedOut: 'O prazo acabou, e agora ele precisa de aprovação. Tente de novo para aprovar outra vez.',
  feeRaised: 'A carteira aumentou a taxa: assine como foi liberado.',
  overNoCodeBudget: 'Isso é mais do que se pode movimentar sem aprovação.',
  wrongStatus: 'Não é possível fazer isso no estado atual.',
  tooManyOpen:
    'É possível ter {open} pagamentos abertos e {unfinished} ainda não definitivos. Conclua ou cancele alguns.',
  noWallet: 'A conta não tem carteira para {network}. Inicie uma sessão quando tiver uma.',
  noAddress: '{name} não tem endereço na rede {network}.',
  underSmallest: 'Isso dá menos que o menor valor de {asset}.',
  feeNotCovered: 'O {asset} da carteira não cobre a taxa.',
  nothingToSpend: 'A carteira não tem {asset} para gastar na rede {network}.',
  rowGone: 'O lote não tem mais essa linha. Proponha o lote de novo.',
  rowNotApproved: 'Essa linha não está aprovada agora. Proponha o lote de novo.',
  sameAssets: 'Uma troca precisa de dois ativos diferentes.',
  percentOfSold: 'Uma porcentagem é do que se vende, não do que se compra.',
  overHundred: 'Uma porcentagem é no máximo 100.',
  overRange: 'A rede {network} não pode movimentar mais de {amount}.',
}
