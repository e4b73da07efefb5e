/** <module> library(json_convert) under its older name */

:- module(hornbox_http_json_convert, []).
:- reexport(library(json_convert)).
