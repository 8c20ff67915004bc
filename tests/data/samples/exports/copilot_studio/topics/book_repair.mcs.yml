kind: AdaptiveDialog
beginDialog:
  kind: OnRecognizedIntent
  id: main
  intent:
    displayName: book_repair
    triggerQueries:
      - my brakes squeak
      - can you fix a puncture
