<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="de" sourcelanguage="en">
<context>
    <name>Signer</name>
    <message>
        <source>Clear</source>
        <translation>Löschen</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>Fertig</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Abbrechen</translation>
    </message>
    <message>
        <source>Buttons for the left hand</source>
        <translation>Tasten für die linke Hand</translation>
    </message>
    <message>
        <source>Signing box</source>
        <translation>Unterschriftsfeld</translation>
    </message>
    <message>
        <source>Redo signature {number}</source>
        <translation>Unterschrift {number} wiederholen</translation>
    </message>
    <message>
        <source>Welcome</source>
        <translation>Willkommen</translation>
    </message>
    <message>
        <source>A member of staff will help you.</source>
        <translation>Unser Personal hilft Ihnen gleich weiter.</translation>
    </message>
    <message>
        <source>One moment, please</source>
        <translation>Einen Moment, bitte</translation>
    </message>
    <message>
        <source>Thank you.</source>
        <translation>Vielen Dank.</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>Abgebrochen</translation>
    </message>
    <message>
        <source>Are you still there? Touch the screen, or it will be cleared in {seconds} s.</source>
        <translation>Sind Sie noch da? Berühren Sie den Bildschirm, sonst wird er in {seconds} s geleert.</translation>
    </message>
    <message>
        <source>Please sign</source>
        <translation>Bitte unterschreiben Sie</translation>
    </message>
    <message>
        <source>Sign in the box as you usually do, then tap Done.</source>
        <translation>Unterschreiben Sie wie gewohnt im Feld und tippen Sie auf Fertig.</translation>
    </message>
    <message>
        <source>Please sign in the box first.</source>
        <translation>Bitte unterschreiben Sie zuerst im Feld.</translation>
    </message>
    <message>
        <source>That was too short. Please write your whole signature.</source>
        <translation>Das war zu kurz. Bitte schreiben Sie Ihre ganze Unterschrift.</translation>
    </message>
    <message>
        <source>That took too long. Please sign again in one go.</source>
        <translation>Das hat zu lange gedauert. Bitte unterschreiben Sie in einem Zug.</translation>
    </message>
    <message>
        <source>That went over the edge. Please sign again inside the box.</source>
        <translation>Das ging über den Rand. Bitte unterschreiben Sie innerhalb des Feldes.</translation>
    </message>
    <message>
        <source>That is a copy of an earlier signature. Please sign afresh.</source>
        <translation>Das ist die Kopie einer früheren Unterschrift. Bitte unterschreiben Sie neu.</translation>
    </message>
    <message>
        <source>Please use the pen.</source>
        <translation>Bitte verwenden Sie den Stift.</translation>
    </message>
    <message>
        <source>The signature was interrupted. Please sign again.</source>
        <translation>Die Unterschrift wurde unterbrochen. Bitte unterschreiben Sie erneut.</translation>
    </message>
    <message>
        <source>The start of your signature was missed. Please sign again.</source>
        <translation>Der Anfang Ihrer Unterschrift fehlt. Bitte unterschreiben Sie erneut.</translation>
    </message>
    <message>
        <source>Your consent</source>
        <translation>Ihre Einwilligung</translation>
    </message>
    <message>
        <source>I agree</source>
        <translation>Ich stimme zu</translation>
    </message>
    <message>
        <source>I do not agree</source>
        <translation>Ich stimme nicht zu</translation>
    </message>
    <message>
        <source>A practice go</source>
        <translation>Ein Probeversuch</translation>
    </message>
    <message>
        <source>Sign once to get used to the pen. This one is not kept.</source>
        <translation>Unterschreiben Sie einmal zur Probe. Dieser Versuch wird nicht gespeichert.</translation>
    </message>
    <message>
        <source>Signature {number} of {total}</source>
        <translation>Unterschrift {number} von {total}</translation>
    </message>
    <message>
        <source>Sign as you usually do. To redo an earlier one, tap its number.</source>
        <translation>Unterschreiben Sie wie gewohnt. Zum Wiederholen tippen Sie auf eine Nummer.</translation>
    </message>
    <message>
        <source>Signature {number} again</source>
        <translation>Unterschrift {number} erneut</translation>
    </message>
    <message>
        <source>Stop enrolling?</source>
        <translation>Erfassung abbrechen?</translation>
    </message>
    <message>
        <source>Your signatures so far will be discarded.</source>
        <translation>Ihre bisherigen Unterschriften werden verworfen.</translation>
    </message>
    <message>
        <source>Start again with another signature?</source>
        <translation>Mit einer anderen Unterschrift neu beginnen?</translation>
    </message>
    <message>
        <source>Go back</source>
        <translation>Zurück</translation>
    </message>
    <message>
        <source>Discard them</source>
        <translation>Verwerfen</translation>
    </message>
    <message>
        <source>Carry on</source>
        <translation>Weitermachen</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>Abbrechen</translation>
    </message>
    <message>
        <source>One more, please</source>
        <translation>Bitte noch einmal</translation>
    </message>
    <message>
        <source>Signature {number} is unlike your others. Would you like to redo it?</source>
        <translation>Unterschrift {number} weicht von den anderen ab. Möchten Sie sie wiederholen?</translation>
    </message>
    <message>
        <source>Redo it</source>
        <translation>Wiederholen</translation>
    </message>
    <message>
        <source>Keep it</source>
        <translation>Beibehalten</translation>
    </message>
    <message>
        <source>Signature {number} is too unlike your others to keep. Please write it again.</source>
        <translation>Unterschrift {number} weicht zu stark von den anderen ab. Bitte wiederholen Sie sie.</translation>
    </message>
    <message>
        <source>Start again</source>
        <translation>Neu beginnen</translation>
    </message>
    <message>
        <source>Please start again</source>
        <translation>Bitte beginnen Sie neu</translation>
    </message>
    <message>
        <source>These signatures differ too much. We need the same signature each time, from you.</source>
        <translation>Diese Unterschriften sind zu verschieden. Wir brauchen jedes Mal dieselbe Unterschrift, von Ihnen.</translation>
    </message>
    <message>
        <source>A good signature</source>
        <translation>Eine gute Unterschrift</translation>
    </message>
    <message>
        <source>We recommend a stronger signature</source>
        <translation>Wir empfehlen eine sicherere Unterschrift</translation>
    </message>
    <message>
        <source>This signature carries a risk</source>
        <translation>Diese Unterschrift birgt ein Risiko</translation>
    </message>
    <message>
        <source>Finish</source>
        <translation>Abschließen</translation>
    </message>
    <message>
        <source>Use another signature</source>
        <translation>Andere Unterschrift</translation>
    </message>
    <message>
        <source>Keep this one</source>
        <translation>Diese behalten</translation>
    </message>
    <message>
        <source>Accept the risk</source>
        <translation>Risiko akzeptieren</translation>
    </message>
    <message>
        <source>Your signature is enrolled</source>
        <translation>Ihre Unterschrift ist erfasst</translation>
    </message>
    <message>
        <source>Your signature is detailed and steady, and well suited to checking.</source>
        <translation>Ihre Unterschrift ist detailreich und gleichmäßig und lässt sich gut prüfen.</translation>
    </message>
    <message>
        <source>A signature this brief or simple may be easier for someone else to imitate.</source>
        <translation>Eine so kurze oder einfache Unterschrift ist womöglich leichter nachzuahmen.</translation>
    </message>
    <message>
        <source>Sign in your everyday way, without pausing or tracing. Taking longer adds no protection.</source>
        <translation>Unterschreiben Sie wie im Alltag, ohne zu stocken oder zu malen. Langsamer ist nicht sicherer.</translation>
    </message>
    <message>
        <source>More writing gives more to check. Add only what never changes, such as your full name.</source>
        <translation>Mehr Schrift bietet mehr zum Prüfen. Ergänzen Sie nur, was sich nie ändert, etwa Ihren vollen Namen.</translation>
    </message>
    <message>
        <source>Your samples differ more than most people&apos;s. Use the signature that you know best, the same way each time.</source>
        <translation>Ihre Unterschriften schwanken stärker als üblich. Nehmen Sie die vertrauteste, jedes Mal auf dieselbe Weise.</translation>
    </message>
    <message>
        <source>Your signature matches</source>
        <translation>Ihre Unterschrift stimmt überein</translation>
    </message>
    <message>
        <source>The signature does not match</source>
        <translation>Die Unterschrift stimmt nicht überein</translation>
    </message>
    <message>
        <source>This can happen to anyone. Please sign once more.</source>
        <translation>Das kann jedem passieren. Bitte unterschreiben Sie noch einmal.</translation>
    </message>
    <message>
        <source>Sign again</source>
        <translation>Erneut unterschreiben</translation>
    </message>
    <message>
        <source>Please show a member of staff your identity document.</source>
        <translation>Bitte zeigen Sie unserem Personal Ihren Ausweis.</translation>
    </message>
    <message>
        <source>Practice {number} of {total}</source>
        <translation>Übung {number} von {total}</translation>
    </message>
    <message>
        <source>Make up a signature that you use nowhere else, and practise it.</source>
        <translation>Erfinden Sie eine Unterschrift nur für diese Studie und üben Sie sie.</translation>
    </message>
    <message>
        <source>Write your study signature at your usual pace, then tap Done.</source>
        <translation>Schreiben Sie Ihre Studienunterschrift wie gewohnt und tippen Sie auf Fertig.</translation>
    </message>
    <message>
        <source>The study cannot use these. Make up a new signature, and write it alike each time.</source>
        <translation>Diese sind nicht verwendbar. Erfinden Sie eine neue Unterschrift und schreiben Sie sie stets gleich.</translation>
    </message>
    <message>
        <source>Please remember this signature, and come back on another day.</source>
        <translation>Bitte merken Sie sich diese Unterschrift und kommen Sie an einem anderen Tag wieder.</translation>
    </message>
    <message>
        <source>The signature to imitate</source>
        <translation>Die Vorlage</translation>
    </message>
    <message>
        <source>A colleague made this up for the study. Watch its order and rhythm.</source>
        <translation>Sie wurde für die Studie erfunden. Achten Sie auf Reihenfolge und Rhythmus.</translation>
    </message>
    <message>
        <source>Watch again</source>
        <translation>Erneut ansehen</translation>
    </message>
    <message>
        <source>Imitate it</source>
        <translation>Nachahmen</translation>
    </message>
    <message>
        <source>Imitation {number} of {total}</source>
        <translation>Nachahmung {number} von {total}</translation>
    </message>
    <message>
        <source>Imitate the shape and the rhythm as well as you can.</source>
        <translation>Ahmen Sie Form und Rhythmus so gut wie möglich nach.</translation>
    </message>
</context>
</TS>
