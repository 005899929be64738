<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="fr" sourcelanguage="en">
<context>
    <name>Signer</name>
    <message>
        <source>Clear</source>
        <translation>Effacer</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>Terminé</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Annuler</translation>
    </message>
    <message>
        <source>Buttons for the left hand</source>
        <translation>Boutons pour la main gauche</translation>
    </message>
    <message>
        <source>Signing box</source>
        <translation>Cadre de signature</translation>
    </message>
    <message>
        <source>Redo signature {number}</source>
        <translation>Refaire la signature {number}</translation>
    </message>
    <message>
        <source>Welcome</source>
        <translation>Bienvenue</translation>
    </message>
    <message>
        <source>A member of staff will help you.</source>
        <translation>Un membre du personnel va vous aider.</translation>
    </message>
    <message>
        <source>One moment, please</source>
        <translation>Un instant, s’il vous plaît</translation>
    </message>
    <message>
        <source>Thank you.</source>
        <translation>Merci.</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>Opération annulée</translation>
    </message>
    <message>
        <source>Are you still there? Touch the screen, or it will be cleared in {seconds} s.</source>
        <translation>Êtes-vous toujours là&#xa0;? Touchez l’écran, sinon il sera effacé dans {seconds} s.</translation>
    </message>
    <message>
        <source>Please sign</source>
        <translation>Veuillez signer</translation>
    </message>
    <message>
        <source>Sign in the box as you usually do, then tap Done.</source>
        <translation>Signez dans le cadre comme d’habitude, puis touchez Terminé.</translation>
    </message>
    <message>
        <source>Please sign in the box first.</source>
        <translation>Veuillez d’abord signer dans le cadre.</translation>
    </message>
    <message>
        <source>That was too short. Please write your whole signature.</source>
        <translation>C’était trop court. Veuillez faire votre signature en entier.</translation>
    </message>
    <message>
        <source>That took too long. Please sign again in one go.</source>
        <translation>Cela a pris trop de temps. Veuillez signer à nouveau d’un trait.</translation>
    </message>
    <message>
        <source>That went over the edge. Please sign again inside the box.</source>
        <translation>Vous avez dépassé le bord. Veuillez signer à nouveau dans le cadre.</translation>
    </message>
    <message>
        <source>That is a copy of an earlier signature. Please sign afresh.</source>
        <translation>C’est la copie d’une signature précédente. Veuillez signer à nouveau.</translation>
    </message>
    <message>
        <source>Please use the pen.</source>
        <translation>Veuillez utiliser le stylet.</translation>
    </message>
    <message>
        <source>The signature was interrupted. Please sign again.</source>
        <translation>La signature a été interrompue. Veuillez signer à nouveau.</translation>
    </message>
    <message>
        <source>The start of your signature was missed. Please sign again.</source>
        <translation>Le début de votre signature n’a pas été capté. Veuillez signer à nouveau.</translation>
    </message>
    <message>
        <source>Your consent</source>
        <translation>Votre consentement</translation>
    </message>
    <message>
        <source>I agree</source>
        <translation>J’accepte</translation>
    </message>
    <message>
        <source>I do not agree</source>
        <translation>Je refuse</translation>
    </message>
    <message>
        <source>A practice go</source>
        <translation>Un essai</translation>
    </message>
    <message>
        <source>Sign once to get used to the pen. This one is not kept.</source>
        <translation>Signez une fois pour vous habituer au stylet. Cet essai n’est pas conservé.</translation>
    </message>
    <message>
        <source>Signature {number} of {total}</source>
        <translation>Signature {number} sur {total}</translation>
    </message>
    <message>
        <source>Sign as you usually do. To redo an earlier one, tap its number.</source>
        <translation>Signez comme d’habitude. Pour refaire une signature, touchez son numéro.</translation>
    </message>
    <message>
        <source>Signature {number} again</source>
        <translation>Signature {number} à refaire</translation>
    </message>
    <message>
        <source>Stop enrolling?</source>
        <translation>Arrêter l’enregistrement&#xa0;?</translation>
    </message>
    <message>
        <source>Your signatures so far will be discarded.</source>
        <translation>Les signatures déjà faites seront supprimées.</translation>
    </message>
    <message>
        <source>Start again with another signature?</source>
        <translation>Recommencer avec une autre signature ?</translation>
    </message>
    <message>
        <source>Go back</source>
        <translation>Retour</translation>
    </message>
    <message>
        <source>Discard them</source>
        <translation>Les supprimer</translation>
    </message>
    <message>
        <source>Carry on</source>
        <translation>Continuer</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>Arrêter</translation>
    </message>
    <message>
        <source>One more, please</source>
        <translation>Encore une, s’il vous plaît</translation>
    </message>
    <message>
        <source>Signature {number} is unlike your others. Would you like to redo it?</source>
        <translation>La signature {number} diffère des autres. Souhaitez-vous la refaire&#xa0;?</translation>
    </message>
    <message>
        <source>Redo it</source>
        <translation>La refaire</translation>
    </message>
    <message>
        <source>Keep it</source>
        <translation>La garder</translation>
    </message>
    <message>
        <source>Signature {number} is too unlike your others to keep. Please write it again.</source>
        <translation>La signature {number} est trop différente des autres pour être gardée. Veuillez la refaire.</translation>
    </message>
    <message>
        <source>Start again</source>
        <translation>Recommencer</translation>
    </message>
    <message>
        <source>Please start again</source>
        <translation>Veuillez recommencer</translation>
    </message>
    <message>
        <source>These signatures differ too much. We need the same signature each time, from you.</source>
        <translation>Ces signatures sont trop différentes. Il nous faut chaque fois la même signature, de votre main.</translation>
    </message>
    <message>
        <source>A good signature</source>
        <translation>Une bonne signature</translation>
    </message>
    <message>
        <source>We recommend a stronger signature</source>
        <translation>Nous conseillons une signature plus sûre</translation>
    </message>
    <message>
        <source>This signature carries a risk</source>
        <translation>Cette signature présente un risque</translation>
    </message>
    <message>
        <source>Finish</source>
        <translation>Terminer</translation>
    </message>
    <message>
        <source>Use another signature</source>
        <translation>Changer de signature</translation>
    </message>
    <message>
        <source>Keep this one</source>
        <translation>Garder celle-ci</translation>
    </message>
    <message>
        <source>Accept the risk</source>
        <translation>Accepter le risque</translation>
    </message>
    <message>
        <source>Your signature is enrolled</source>
        <translation>Votre signature est enregistrée</translation>
    </message>
    <message>
        <source>Your signature is detailed and steady, and well suited to checking.</source>
        <translation>Votre signature est détaillée et régulière&#xa0;: elle se prête bien à la vérification.</translation>
    </message>
    <message>
        <source>A signature this brief or simple may be easier for someone else to imitate.</source>
        <translation>Une signature aussi brève ou simple peut être plus facile à imiter.</translation>
    </message>
    <message>
        <source>Sign in your everyday way, without pausing or tracing. Taking longer adds no protection.</source>
        <translation>Signez comme tous les jours, sans vous arrêter ni dessiner. Prendre plus de temps ne protège pas davantage.</translation>
    </message>
    <message>
        <source>More writing gives more to check. Add only what never changes, such as your full name.</source>
        <translation>Plus vous écrivez, plus il y a à vérifier. N’ajoutez que ce qui ne change jamais, comme votre nom complet.</translation>
    </message>
    <message>
        <source>Your samples differ more than most people&apos;s. Use the signature that you know best, the same way each time.</source>
        <translation>Vos signatures varient plus que la moyenne. Utilisez celle que vous connaissez le mieux, toujours de la même façon.</translation>
    </message>
    <message>
        <source>Your signature matches</source>
        <translation>Votre signature correspond</translation>
    </message>
    <message>
        <source>The signature does not match</source>
        <translation>La signature ne correspond pas</translation>
    </message>
    <message>
        <source>This can happen to anyone. Please sign once more.</source>
        <translation>Cela peut arriver à tout le monde. Veuillez signer encore une fois.</translation>
    </message>
    <message>
        <source>Sign again</source>
        <translation>Signer à nouveau</translation>
    </message>
    <message>
        <source>Please show a member of staff your identity document.</source>
        <translation>Veuillez présenter votre pièce d’identité à un membre du personnel.</translation>
    </message>
    <message>
        <source>Practice {number} of {total}</source>
        <translation>Essai {number} sur {total}</translation>
    </message>
    <message>
        <source>Make up a signature that you use nowhere else, and practise it.</source>
        <translation>Inventez une signature que vous n’utilisez pas ailleurs, et exercez-vous.</translation>
    </message>
    <message>
        <source>Write your study signature at your usual pace, then tap Done.</source>
        <translation>Tracez votre signature d’étude à votre rythme, puis touchez Terminé.</translation>
    </message>
    <message>
        <source>The study cannot use these. Make up a new signature, and write it alike each time.</source>
        <translation>L’étude ne peut pas les utiliser. Inventez une autre signature et tracez-la toujours pareil.</translation>
    </message>
    <message>
        <source>Please remember this signature, and come back on another day.</source>
        <translation>Retenez cette signature et revenez un autre jour.</translation>
    </message>
    <message>
        <source>The signature to imitate</source>
        <translation>La signature à imiter</translation>
    </message>
    <message>
        <source>A colleague made this up for the study. Watch its order and rhythm.</source>
        <translation>Un collègue l’a inventée pour l’étude. Observez l’ordre et le rythme.</translation>
    </message>
    <message>
        <source>Watch again</source>
        <translation>Revoir</translation>
    </message>
    <message>
        <source>Imitate it</source>
        <translation>L’imiter</translation>
    </message>
    <message>
        <source>Imitation {number} of {total}</source>
        <translation>Imitation {number} sur {total}</translation>
    </message>
    <message>
        <source>Imitate the shape and the rhythm as well as you can.</source>
        <translation>Imitez la forme et le rythme de votre mieux.</translation>
    </message>
</context>
</TS>
