/** <module> What the gate's rules can ask of a call

The memory `gate` inherits from this module, and so it has these predicates and no others.
*/

:- module(hornbox_call_words, []).
:- use_module(calls, []).

tool(Call, Tool) :- hornbox_calls:holds(tool(Call, Tool)).
argument(Call, Path, Value) :- hornbox_calls:holds(argument(Call, Path, Value)).
result(Call, Path, Value) :- hornbox_calls:holds(result(Call, Path, Value)).
runs(Call, Program, Arguments) :- hornbox_calls:holds(runs(Call, Program, Arguments)).
reads(Call, File) :- hornbox_calls:holds(reads(Call, File)).
writes(Call, File) :- hornbox_calls:holds(writes(Call, File)).
writes(Call, Program, File) :- hornbox_calls:holds(writes(Call, Program, File)).
earlier(Call, Other) :- hornbox_calls:holds(earlier(Call, Other)).
failed(Call) :- hornbox_calls:holds(failed(Call)).
