/** <module> What the stack says of how a goal was called */

:- module(hornbox_frames,
          [ is_called_back/1            % +Stop
          ]).

%!  is_called_back(+Stop) is semidet.
%   Since the nearest call of the predicate Stop, the engine has called Prolog from C: to autoload, to clean up,
%   or for sig_atomic/1.
is_called_back(Stop) :-
    prolog_current_frame(Frame),
    is_called_back(Frame, Stop, 300).

is_called_back(Frame, Stop, FramesLeft) :-
    succ(Fewer, FramesLeft),
    prolog_frame_attribute(Frame, parent, Parent),
    prolog_frame_attribute(Parent, predicate_indicator, Qualified),
    strip_module(Qualified, _, Indicator),
    (   Indicator == '$c_call_prolog'/0
    ->  prolog_frame_attribute(Parent, parent, _)
    ;   Indicator \== Stop,
        is_called_back(Parent, Stop, Fewer)
    ).
