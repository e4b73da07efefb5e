/** <module> Fractions in the binary form of terms

The engine takes a small fraction that stands alone for an integer, and writes a wrong one. Inside a term it is safe.
*/

:- module(hornbox_fast_terms, []).
:- use_module(interception, [call_original/2, intercept/4]).

serialized(Closure, Term, Bytes) :-
    (   var(Bytes)
    ->  boxed(Term, Boxed),
        call_original(Closure, [Boxed, Bytes])
    ;   call_original(Closure, [Boxed, Bytes]),
        unboxed(Boxed, Term)
    ).

written(Closure, Stream, Term) :-
    boxed(Term, Boxed),
    call_original(Closure, [Stream, Boxed]).

read_back(Closure, Stream, Term) :-
    call_original(Closure, [Stream, Boxed]),
    unboxed(Boxed, Term).

boxed(Term, Boxed) :-
    ( rational(Term), \+ integer(Term) -> Boxed = '$fraction'(Term) ; Boxed = Term ).

unboxed(Boxed, Term) :-
    ( subsumes_term('$fraction'(_), Boxed) -> arg(1, Boxed, Term) ; Term = Boxed ).

:- intercept(fast_term_serialized(Term, Bytes), Closure, _, hornbox_fast_terms:serialized(Closure, Term, Bytes)).
:- intercept(fast_write(Stream, Term), Closure, _, hornbox_fast_terms:written(Closure, Stream, Term)).
:- intercept(fast_read(Stream, Term), Closure, _, hornbox_fast_terms:read_back(Closure, Stream, Term)).
