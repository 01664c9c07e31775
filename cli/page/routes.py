"""The page's requests, each handed to the editor. None of them names a file."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.background import BackgroundTask

from priortrack.cli.page import views
from priortrack.editor import Editor
from priortrack.errors import InputError, WorkError, check_choice
from priortrack.sources import Frame
from priortrack.track_formats import FORMATS

_STATIC = Path(__file__).parent / "static"
_EXPORTS = {**FORMATS, "video": ".mp4"}

_Box = Annotated[list[float], Body()]
_Width = Annotated[int, Query(ge=16)]


def make_app(editor: Editor) -> FastAPI:
    app = FastAPI(openapi_url=None)  # Its documentation pages load scripts from outside.

    @app.exception_handler(InputError)
    @app.exception_handler(WorkError)
    @app.exception_handler(OSError)
    def refuse(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 500)

    def state_response() -> Response:
        return JSONResponse(views.state_of(editor))

    @app.get("/api/state")
    def state() -> Response:
        return state_response()

    @app.get("/api/frames/latest")
    def latest_frame(width: _Width) -> Response:
        """The tracker has decoded it already, so watching costs no second decoding."""
        latest = editor.latest
        return _picture(latest, width) if latest else Response(status_code=204)

    @app.get("/api/frames/{number}")
    def frame(number: int, width: _Width = 1 << 20) -> Response:
        return _picture(editor.frame(number), width)

    @app.get("/api/frames/{number}/boxes")
    def boxes(number: int) -> Any:
        editor.check_frame(number)
        return views.boxes_in(editor.snapshot(), number)

    @app.get("/api/frames/{number}/doubt")
    def doubt(number: int, back: bool = False) -> Any:
        editor.check_frame(number)
        return editor.snapshot().next_doubt(number, -1 if back else 1)

    @app.post("/api/targets/new/{frame}")
    def add_target(frame: int, box: _Box) -> Response:
        editor.add_target(frame, box)
        return state_response()

    @app.put("/api/targets/{target}/{frame}")
    def set_box(target: int, frame: int, box: _Box) -> Response:
        editor.set_box(target, frame, box)
        return state_response()

    @app.delete("/api/targets/{target}/{frame}")
    def remove_box(target: int, frame: int) -> Response:
        editor.remove_box(target, frame)
        return state_response()

    @app.delete("/api/targets/{target}")
    def remove_target(target: int) -> Response:
        editor.remove_target(target)
        return state_response()

    @app.post("/api/{action}")
    def act(action: Literal["start", "stop", "undo", "redo"]) -> Response:
        getattr(editor, action)()
        return state_response()

    @app.get("/api/export/{format_name}")
    def export(format_name: str) -> Response:
        check_choice("the format", format_name, _EXPORTS)
        scratch = tempfile.TemporaryDirectory()  # After an error it removes itself.
        path = _export(editor, format_name, Path(scratch.name))
        return FileResponse(path, filename=path.name, background=BackgroundTask(scratch.cleanup))

    # An editable install is made of links.
    app.mount("/", StaticFiles(directory=_STATIC, html=True, follow_symlink=True))
    return app


def _picture(frame: Frame, width: int) -> Response:
    headers = {"X-Frame": str(frame.number), "X-Time": str(float(frame.time))}
    return Response(views.jpeg_of(frame.image, width), headers=headers, media_type="image/jpeg")


def _export(editor: Editor, format_name: str, scratch: Path) -> Path:
    """One file, or a ZIP of several."""
    stem, suffix, folder = editor.source.stem, _EXPORTS[format_name], scratch / "files"
    if format_name == "video":
        editor.export_video(video := folder / f"{stem}-tracked{suffix}")
        return video
    first, *others = editor.export(folder / f"{stem}{suffix}" if suffix else folder, format_name)
    if not others:
        return first
    return Path(shutil.make_archive(str(scratch / f"{stem}-{format_name}"), "zip", folder))
