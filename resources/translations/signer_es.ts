<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="es" sourcelanguage="en">
<context>
    <name>Signer</name>
    <message>
        <source>Clear</source>
        <translation>Borrar</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>Listo</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Cancelar</translation>
    </message>
    <message>
        <source>Buttons for the left hand</source>
        <translation>Botones para la mano izquierda</translation>
    </message>
    <message>
        <source>Signing box</source>
        <translation>Recuadro de firma</translation>
    </message>
    <message>
        <source>Redo signature {number}</source>
        <translation>Repetir la firma {number}</translation>
    </message>
    <message>
        <source>Welcome</source>
        <translation>Le damos la bienvenida</translation>
    </message>
    <message>
        <source>A member of staff will help you.</source>
        <translation>Un miembro del personal le atenderá.</translation>
    </message>
    <message>
        <source>One moment, please</source>
        <translation>Un momento, por favor</translation>
    </message>
    <message>
        <source>Thank you.</source>
        <translation>Gracias.</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>Operación cancelada</translation>
    </message>
    <message>
        <source>Are you still there? Touch the screen, or it will be cleared in {seconds} s.</source>
        <translation>¿Sigue ahí? Toque la pantalla o se borrará en {seconds} s.</translation>
    </message>
    <message>
        <source>Please sign</source>
        <translation>Firme, por favor</translation>
    </message>
    <message>
        <source>Sign in the box as you usually do, then tap Done.</source>
        <translation>Firme en el recuadro como de costumbre y toque Listo.</translation>
    </message>
    <message>
        <source>Please sign in the box first.</source>
        <translation>Primero firme en el recuadro, por favor.</translation>
    </message>
    <message>
        <source>That was too short. Please write your whole signature.</source>
        <translation>Ha sido demasiado corto. Haga su firma completa, por favor.</translation>
    </message>
    <message>
        <source>That took too long. Please sign again in one go.</source>
        <translation>Ha tardado demasiado. Vuelva a firmar de una vez, por favor.</translation>
    </message>
    <message>
        <source>That went over the edge. Please sign again inside the box.</source>
        <translation>Se ha salido del borde. Vuelva a firmar dentro del recuadro.</translation>
    </message>
    <message>
        <source>That is a copy of an earlier signature. Please sign afresh.</source>
        <translation>Es una copia de una firma anterior. Vuelva a firmar, por favor.</translation>
    </message>
    <message>
        <source>Please use the pen.</source>
        <translation>Utilice el lápiz, por favor.</translation>
    </message>
    <message>
        <source>The signature was interrupted. Please sign again.</source>
        <translation>La firma se ha interrumpido. Vuelva a firmar, por favor.</translation>
    </message>
    <message>
        <source>The start of your signature was missed. Please sign again.</source>
        <translation>No se ha captado el comienzo de su firma. Por favor, firme de nuevo.</translation>
    </message>
    <message>
        <source>Your consent</source>
        <translation>Su consentimiento</translation>
    </message>
    <message>
        <source>I agree</source>
        <translation>Acepto</translation>
    </message>
    <message>
        <source>I do not agree</source>
        <translation>No acepto</translation>
    </message>
    <message>
        <source>A practice go</source>
        <translation>Una prueba</translation>
    </message>
    <message>
        <source>Sign once to get used to the pen. This one is not kept.</source>
        <translation>Firme una vez para acostumbrarse al lápiz. Esta no se guarda.</translation>
    </message>
    <message>
        <source>Signature {number} of {total}</source>
        <translation>Firma {number} de {total}</translation>
    </message>
    <message>
        <source>Sign as you usually do. To redo an earlier one, tap its number.</source>
        <translation>Firme como de costumbre. Para repetir una firma, toque su número.</translation>
    </message>
    <message>
        <source>Signature {number} again</source>
        <translation>Firma {number} de nuevo</translation>
    </message>
    <message>
        <source>Stop enrolling?</source>
        <translation>¿Detener el registro?</translation>
    </message>
    <message>
        <source>Your signatures so far will be discarded.</source>
        <translation>Se descartarán las firmas que ha hecho hasta ahora.</translation>
    </message>
    <message>
        <source>Start again with another signature?</source>
        <translation>¿Empezar de nuevo con otra firma?</translation>
    </message>
    <message>
        <source>Go back</source>
        <translation>Volver</translation>
    </message>
    <message>
        <source>Discard them</source>
        <translation>Descartarlas</translation>
    </message>
    <message>
        <source>Carry on</source>
        <translation>Continuar</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>Detener</translation>
    </message>
    <message>
        <source>One more, please</source>
        <translation>Una más, por favor</translation>
    </message>
    <message>
        <source>Signature {number} is unlike your others. Would you like to redo it?</source>
        <translation>La firma {number} es distinta de las demás. ¿Quiere repetirla?</translation>
    </message>
    <message>
        <source>Redo it</source>
        <translation>Repetirla</translation>
    </message>
    <message>
        <source>Keep it</source>
        <translation>Conservarla</translation>
    </message>
    <message>
        <source>Signature {number} is too unlike your others to keep. Please write it again.</source>
        <translation>La firma {number} es demasiado distinta de las demás para conservarla. Por favor, repítala.</translation>
    </message>
    <message>
        <source>Start again</source>
        <translation>Empezar de nuevo</translation>
    </message>
    <message>
        <source>Please start again</source>
        <translation>Por favor, empiece de nuevo</translation>
    </message>
    <message>
        <source>These signatures differ too much. We need the same signature each time, from you.</source>
        <translation>Estas firmas son demasiado distintas. Necesitamos siempre la misma firma, hecha por usted.</translation>
    </message>
    <message>
        <source>A good signature</source>
        <translation>Una buena firma</translation>
    </message>
    <message>
        <source>We recommend a stronger signature</source>
        <translation>Le recomendamos una firma más segura</translation>
    </message>
    <message>
        <source>This signature carries a risk</source>
        <translation>Esta firma conlleva un riesgo</translation>
    </message>
    <message>
        <source>Finish</source>
        <translation>Finalizar</translation>
    </message>
    <message>
        <source>Use another signature</source>
        <translation>Usar otra firma</translation>
    </message>
    <message>
        <source>Keep this one</source>
        <translation>Conservar esta</translation>
    </message>
    <message>
        <source>Accept the risk</source>
        <translation>Aceptar el riesgo</translation>
    </message>
    <message>
        <source>Your signature is enrolled</source>
        <translation>Su firma ha quedado registrada</translation>
    </message>
    <message>
        <source>Your signature is detailed and steady, and well suited to checking.</source>
        <translation>Su firma es detallada y constante, y se presta bien a la verificación.</translation>
    </message>
    <message>
        <source>A signature this brief or simple may be easier for someone else to imitate.</source>
        <translation>Una firma tan breve o sencilla puede ser más fácil de imitar.</translation>
    </message>
    <message>
        <source>Sign in your everyday way, without pausing or tracing. Taking longer adds no protection.</source>
        <translation>Firme como a diario, sin detenerse ni dibujar. Tardar más no añade protección.</translation>
    </message>
    <message>
        <source>More writing gives more to check. Add only what never changes, such as your full name.</source>
        <translation>Cuanto más escriba, más se puede comprobar. Añada solo lo que nunca cambia, como su nombre completo.</translation>
    </message>
    <message>
        <source>Your samples differ more than most people&apos;s. Use the signature that you know best, the same way each time.</source>
        <translation>Sus firmas varían más de lo habitual. Use la que mejor conozca, siempre de la misma manera.</translation>
    </message>
    <message>
        <source>Your signature matches</source>
        <translation>Su firma coincide</translation>
    </message>
    <message>
        <source>The signature does not match</source>
        <translation>La firma no coincide</translation>
    </message>
    <message>
        <source>This can happen to anyone. Please sign once more.</source>
        <translation>Le puede pasar a cualquiera. Firme una vez más, por favor.</translation>
    </message>
    <message>
        <source>Sign again</source>
        <translation>Volver a firmar</translation>
    </message>
    <message>
        <source>Please show a member of staff your identity document.</source>
        <translation>Muestre su documento de identidad a un miembro del personal.</translation>
    </message>
    <message>
        <source>Practice {number} of {total}</source>
        <translation>Práctica {number} de {total}</translation>
    </message>
    <message>
        <source>Make up a signature that you use nowhere else, and practise it.</source>
        <translation>Invente una firma que no use en ningún otro sitio y practíquela.</translation>
    </message>
    <message>
        <source>Write your study signature at your usual pace, then tap Done.</source>
        <translation>Escriba su firma del estudio a su ritmo habitual y toque Listo.</translation>
    </message>
    <message>
        <source>The study cannot use these. Make up a new signature, and write it alike each time.</source>
        <translation>El estudio no puede usarlas. Invente otra firma y escríbala siempre igual.</translation>
    </message>
    <message>
        <source>Please remember this signature, and come back on another day.</source>
        <translation>Recuerde esta firma y vuelva otro día.</translation>
    </message>
    <message>
        <source>The signature to imitate</source>
        <translation>La firma que debe imitar</translation>
    </message>
    <message>
        <source>A colleague made this up for the study. Watch its order and rhythm.</source>
        <translation>Un colega la inventó para el estudio. Fíjese en el orden y el ritmo.</translation>
    </message>
    <message>
        <source>Watch again</source>
        <translation>Ver de nuevo</translation>
    </message>
    <message>
        <source>Imitate it</source>
        <translation>Imitarla</translation>
    </message>
    <message>
        <source>Imitation {number} of {total}</source>
        <translation>Imitación {number} de {total}</translation>
    </message>
    <message>
        <source>Imitate the shape and the rhythm as well as you can.</source>
        <translation>Imite la forma y el ritmo lo mejor que pueda.</translation>
    </message>
</context>
</TS>
