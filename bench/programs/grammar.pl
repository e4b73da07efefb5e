% A DCG that reads character codes into tokens, and tokens into a tree.
tokens(Tokens) --> " ", !, tokens(Tokens).
tokens([number([Digit|Digits])|Tokens]) --> digit(Digit), !, digits(Digits), tokens(Tokens).
tokens([sign(Code)|Tokens]) --> [Code], !, tokens(Tokens).
tokens([]) --> [].

digits([Digit|Digits]) --> digit(Digit), !, digits(Digits).
digits([]) --> [].
digit(Code) --> [Code], { code_type(Code, digit) }.

sum(Tree) --> product(Left), ( [sign(0'+)] -> sum(Right), { Tree = Left + Right } ; { Tree = Left } ).
product(Left * Right) --> factor(Left), [sign(0'*)], !, product(Right).
product(Tree) --> factor(Tree).
factor(Number) --> [number(Digits)], { number_codes(Number, Digits) }.
factor(Tree) --> [sign(0'()], sum(Tree), [sign(0'))].

parsed(Codes, Tree) :- phrase(tokens(Tokens), Codes), phrase(sum(Tree), Tokens), !.

run(Value) :-
    string_codes("12 * (3 + 45 * (6 + 7)) + (890 + 1) * 23 + 4 * 5 * (6 + (7 + 8) * 9)", Codes),
    forall(between(1, 6000, _), parsed(Codes, _)),
    parsed(Codes, Tree),
    Value is Tree.
