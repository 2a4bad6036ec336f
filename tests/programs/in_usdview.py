"""Run by testusdview inside the real usdview."""

from pxr import UsdGeom

SIDE = 200


def save_when_converged(controller, name):
    controller._stageView.updateGL()
    controller._takeShot(name, waitForConvergence=True)


def testUsdviewInputFunction(controller):
    view = controller._stageView
    settings = controller._dataModel.viewSettings
    settings.showHUD = False
    settings.showBBoxes = False
    view.SetPhysicalWindowSize(SIDE, SIDE)
    assert view.rendererDisplayName == "Rayloom"
    assert "rayloom:samples" in [str(setting.key) for setting in view.GetRendererSettingsList()]
    view.SetRendererSetting("rayloom:samples", 8)
    save_when_converged(controller, "before.png")

    def pick(x, y):
        inside, frustum = view.computePickFrustum(x * SIDE, y * SIDE)
        assert inside
        return view.pick(frustum)

    point, _, red = pick(0.22, 0.22)[:3]
    assert abs(point[2] - 1) < 0.01
    print(f"picked {red}, {pick(0.78, 0.5)[2]} and {pick(0.5, 0.9)[2] or 'nothing'}")

    view.SetRendererSetting("rayloom:device", "cuda:99")
    save_when_converged(controller, "failed.png")
    view.SetRendererSetting("rayloom:device", "auto")

    UsdGeom.Gprim(controller._dataModel.stage.GetPrimAtPath("/Green")).GetDisplayColorAttr().Set([(0, 0, 0.8)])
    view.SetRendererSetting("rayloom:mode", "restir")
    save_when_converged(controller, "after.png")
    view.SetRendererSetting("rayloom:mode", "preview")
    save_when_converged(controller, "preview.png")
